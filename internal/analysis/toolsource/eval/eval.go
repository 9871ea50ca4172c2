// Package eval finds the tools in a package's source by evaluating it with unknown values.
//
// Each module that speaks of tools is stepped through. The package's own functions are followed with their
// arguments, so wrappers, factories, classes and loops need no rules of their own. Everything else, such as imports
// from other packages and all input and output, is an unknown that does nothing. Both sides of an unknown
// condition are taken, and functions that nothing reached are entered at the end. Every step is paid for from a
// fixed budget, which bounds time and memory.
package eval

import (
	"maps"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// The budgets for one package.
const (
	parseBudget = 3_000_000 // about one for each token
	stepBudget  = 6_000_000 // about one for each node evaluated, or for 32 bytes of memory
	maxDepth    = 6000      // of nested evaluation
	maxJoined   = 1 << 20   // bytes in one joined string
	// allowance is how many steps of its own a function may use without finding a tool before it is left unknown.
	allowance = 40_000

	bytesPerStep = 32
	fieldCost    = 3
	objectCost   = 4
)

// Result is what the source tells a model.
type Result struct {
	Tools        []evidence.Tool
	Instructions string
	// Cut is set when a budget ran out, or a file that speaks of tools could not be parsed.
	Cut bool
}

type machine struct {
	files   map[string]source.File
	paths   []string
	modules map[string]*module
	// eager holds the files that are loaded as soon as they are imported.
	eager    map[string]bool
	resolved map[specifier]string
	globals  object

	parseLeft, stepsLeft, depth int
	cut                         bool
	// dead counts the enclosing branches that are entered although their condition is false.
	dead int

	usage   map[*ir.Node]*usage
	current *usage
	// unreached holds the first closure of each function and class that speaks of tools.
	unreached, unreachedBorrowed []*closure
	// shell is set when borrowed code counts as the package's own.
	shell bool

	findings
}

type usage struct {
	steps int
	// fruitless counts the runs that found no tool and gave no value.
	fruitless int
	hot, ran  bool
}

// Run reads the tools from files, which are keyed by slash-separated paths.
func Run(files map[string]source.File) Result {
	m := &machine{
		files: files, paths: slices.Sorted(maps.Keys(files)), modules: map[string]*module{},
		parseLeft: parseBudget, stepsLeft: stepBudget, usage: map[*ir.Node]*usage{}, current: &usage{},
		eager: map[string]bool{}, resolved: map[specifier]string{}, findings: newFindings(),
	}
	for _, path := range m.seeds() {
		m.load(path)
	}
	m.sweep()
	if !m.hasOwnTools() { // the package is only a shell around what it borrows
		m.shell, m.unreached = true, m.unreachedBorrowed
		m.sweep()
	}
	// What was found is worth reading even if the search used up its budget.
	m.stepsLeft = max(m.stepsLeft, stepBudget/10)
	m.askForLists()
	m.stepsLeft = max(m.stepsLeft, stepBudget/5)
	tools := m.tools()
	return Result{Tools: tools, Instructions: m.instructions, Cut: m.cut}
}

// spend pays for work, and reports whether the budget still holds.
func (m *machine) spend(steps int) bool {
	m.current.steps += steps
	if m.stepsLeft -= steps; m.stepsLeft < 0 {
		m.cut = true
		return false
	}
	return true
}

// allow pays for making or searching a string.
func (m *machine) allow(size int) bool {
	if size > maxJoined {
		m.cut = true
		return false
	}
	return m.spend(1 + size/bytesPerStep)
}

// descend guards a level of recursion. When it returns true, ascend must follow.
func (m *machine) descend() bool {
	if m.depth >= maxDepth {
		m.cut = true
		return false
	}
	if !m.spend(1) {
		return false
	}
	m.depth++
	return true
}

func (m *machine) ascend() { m.depth-- }

// sweep enters what nothing has reached, outermost first: an entry point gives its callees their real arguments.
func (m *machine) sweep() {
	for len(m.unreached) > 0 && m.stepsLeft > 0 {
		batch := m.unreached
		m.unreached = nil
		slices.SortStableFunc(batch, func(a, b *closure) int { return sweepOrder(a) - sweepOrder(b) })
		for _, c := range batch {
			if !m.usage[c.node].ran {
				m.enter(c)
			}
		}
	}
}

// skip keeps the sweep out of a request's handler, which does a server's work and defines no tools.
func (m *machine) skip(handler value) {
	if c, ok := handler.(*closure); ok {
		m.usage[c.node].ran = true
	}
}

func sweepOrder(c *closure) int {
	switch {
	case c.owner != nil:
		return 3
	case c.node.Is(ir.Class):
		return 2
	}
	return min(len(c.node.Kid(0).Kids), 1)
}

func (m *machine) enter(c *closure) {
	switch {
	case c.node.Is(ir.Class):
		m.construct(c, nil, true)
	case c.owner == nil || c.node.Has(ir.Static):
		m.invoke(c, nil, nil, true)
	case len(c.owner.instances) == 0:
		m.invoke(c, c.owner, nil, true)
	default:
		for _, instance := range c.owner.instances {
			m.invoke(c, instance, nil, true)
		}
	}
}
