// Package eval finds the tools in a package's source by evaluating it with unknown values.
//
// Each module that speaks of tools is stepped through. The package's own functions are followed with their
// arguments, so wrappers, factories, classes and loops need no rules of their own. Everything else, such as imports
// from other packages and all input and output, is an unknown that does nothing. Both sides of an unknown
// condition are taken, and functions that nothing reached are entered at the end. Every step is paid for from a
// fixed budget, which bounds time and memory, and the evaluation unwinds when that ends.
package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// The budgets for one package.
const (
	parseBudget = 2_000_000 // about one for each token
	stepBudget  = 6_000_000 // about one for each node evaluated, or for 32 bytes of memory
	maxDepth    = 6000      // of nested evaluation
	maxJoined   = 1 << 20   // bytes in one joined string
	// allowance is how many steps of its own a function may use without finding a tool before it is left unknown.
	allowance = 40_000

	bytesPerStep = 32
	fieldCost    = 3
	objectCost   = 4
)

// MaxToolText is the most text, in bytes of JSON, that is kept of a package's tools.
const MaxToolText = 8 << 20

// Result is what the source tells a model.
type Result struct {
	Tools        []evidence.Tool
	Instructions string
	// Cut is set when a budget ran out, or a file that speaks of tools could not be parsed.
	Cut bool
	// Fault is the text of the first panic in a parser or the evaluator.
	Fault string
}

type machine struct {
	files   map[string]source.File
	paths   []string
	modules map[string]*module
	// eager holds the files that are loaded as soon as they are imported.
	eager    map[string]bool
	resolved map[specifier]string
	globals  object

	parsing, steps  budget.Budget
	allSteps, depth int
	fault           string
	cut             bool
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
func Run(files map[string]source.File) Result { return run(files, stepBudget) }

func run(files map[string]source.File, steps int) Result {
	m := &machine{
		files: files, paths: slices.Sorted(maps.Keys(files)), modules: map[string]*module{},
		parsing: budget.Budget{Left: parseBudget}, allSteps: steps, usage: map[*ir.Node]*usage{},
		eager: map[string]bool{}, resolved: map[specifier]string{}, findings: newFindings(),
	}
	m.phase(steps, m.search)
	// What was found is worth reading even if the search used up its budget.
	m.phase(steps/10, m.askForLists)
	tools := m.tools()
	return Result{Tools: tools, Instructions: m.instructions, Cut: m.cut, Fault: m.fault}
}

// phase runs work with at least the given steps. What it has found stays when it runs out of them, or panics.
func (m *machine) phase(steps int, work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			m.cut, m.fault = true, cmp.Or(m.fault, fmt.Sprint("panic: ", cause))
		}
	}()
	m.steps.Left, m.current, m.dead = max(m.steps.Left, steps), &usage{}, 0
	if !m.steps.Within(work) {
		m.cut = true
	}
}

func (m *machine) search() {
	for _, path := range m.seeds() {
		m.load(path)
	}
	m.sweep()
	if !m.hasOwnTools() { // the package is only a shell around what it borrows
		m.shell, m.unreached = true, m.unreachedBorrowed
		m.sweep()
	}
}

// spend pays for work, and ends the phase when the budget is used up.
// Whatever takes time or memory that the source can choose must call it, in proportion.
func (m *machine) spend(steps int) {
	m.current.steps += steps
	m.steps.Spend(steps)
}

// allow pays for making or searching a string, unless it is too long.
func (m *machine) allow(size int) bool {
	if size > maxJoined {
		m.cut = true
		return false
	}
	m.spend(1 + size/bytesPerStep)
	return true
}

// descend guards a level of recursion. When it returns true, ascend must be deferred.
func (m *machine) descend() bool {
	if m.spend(1); m.depth >= maxDepth {
		m.cut = true
		return false
	}
	m.depth++
	return true
}

func (m *machine) ascend() { m.depth-- }

// sweep enters what nothing has reached, outermost first: an entry point gives its callees their real arguments.
func (m *machine) sweep() {
	for len(m.unreached) > 0 {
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
