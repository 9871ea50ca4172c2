// Package budget stops work that has used up its steps, wherever that work is.
package budget

// A Budget is a number of steps. Counting them, and not time, makes the same input stop at the same place.
type Budget struct{ Left int }

// Spend pays for work that is about to be done. When the steps run out, it unwinds to [Budget.Within].
func (b *Budget) Spend(steps int) {
	if b.Left -= steps; b.Left < 0 {
		b.Stop()
	}
}

// Stop unwinds to [Budget.Within] at once, and keeps the steps that are left.
func (b *Budget) Stop() { panic(b) }

// Within runs work, and reports whether it came to its end. Another budget's stop, or any other panic, passes through.
func (b *Budget) Within(work func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(b) {
			panic(cause)
		}
	}()
	work()
	return true
}
