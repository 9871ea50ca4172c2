// Package ir is the small tree that JavaScript and Python are both reduced to, so that one evaluator reads both.
package ir

import (
	"errors"
	"strings"
)

// ErrTooComplex is returned for source that is nested too deeply or would take too long to parse.
var ErrTooComplex = errors.New("source too complex")

// Kind says what a node is, and so what its Text and Kids hold.
type Kind uint8

// The kinds of node. A nil node is an absent or unknown value.
const (
	Other     Kind = iota // Kids are evaluated; the value is unknown
	String                // Text
	Number                // Text
	Bool                  // Text is "true" or "false"
	Null                  // null, undefined or None
	Regexp                // Text, with slashes and flags
	Name                  // Text
	Template              // Kids are joined as text
	List                  // items and Spreads
	Object                // Pairs and Spreads
	Pair                  // key, value
	Spread                // value
	Member                // object, key
	Index                 // object, key: a Python subscript
	Call                  // callee, arguments...
	Binary                // Text is the operator; left, right
	Unary                 // Text is "!" or "typeof"; operand
	Choice                // condition, then, else
	Sequence              // the value of the last kid
	Func                  // Text is the name; List of Params, body, docstring
	Param                 // target, default, type
	Class                 // Text is the name; List of bases, members (an Object or a Block), Object of instance fields
	Decorated             // definition, decorators...
	Import                // Text names the module
	Assign                // target, value
	Typed                 // Text is a variable's name; type
	Outer                 // Text is a variable that a Python function shares with an outer scope
	Alias                 // Text is a variable that stands for the kid, which is evaluated on use
	Export                // Text is the exported name, or "*"; value
	Block                 // statements
	If                    // condition, then, else
	For                   // target, collection, body
	Loop                  // a body that runs an unknown number of times
	Return                // value; without kids, an exception
	Yield                 // value or Spread
	Jump                  // break or continue
)

// Flags refine a Kind.
type Flags uint16

// The flags, with the kinds that carry them.
const (
	// Hot marks a tree that speaks of tools. Only such code is run when nothing is seen to reach it.
	Hot         Flags = 1 << iota
	Hinted            // marks a tree that may write an annotation's hint
	New               // Call: constructs
	Keywords          // Object, Param: Python's keyword arguments
	Rest              // Param: takes the remaining arguments
	Arrow             // Func: has no receiver of its own
	Getter            // Func: is called when read
	Generator         // Func: gives the list of what it yields
	Static            // Func: a Python static method
	ClassMethod       // Func: a Python class method
	Let               // Assign, For: declares in the block. Block: is a scope
	Var               // Assign: declares in the function
	Keys              // For: goes over keys
	Eager             // Import: loads the module only if it speaks of tools
)

// Marks are the flags that a node takes over from its kids.
const Marks = Hot | Hinted

// Node is an expression, a statement or a pattern to assign to.
type Node struct {
	Kind  Kind
	Flags Flags
	Line  int32
	Text  string
	Kids  []*Node
}

// Make returns a node with kids, some of which may be nil.
func Make(kind Kind, kids ...*Node) *Node {
	n := &Node{Kind: kind, Kids: kids}
	for _, kid := range kids {
		if kid != nil {
			n.Flags |= kid.Flags & Marks
		}
	}
	return n
}

// Named returns a node with text.
func Named(kind Kind, text string, kids ...*Node) *Node {
	n := Make(kind, kids...)
	// Names are compared over and over, so their length must not be the source's to choose.
	const longestName = 300
	if n.Text = text; kind != String && len(text) > longestName {
		n.Text = text[:longestName]
	}
	if kind == String && (strings.HasSuffix(text, "Hint") || strings.HasSuffix(text, "_hint")) {
		n.Flags |= Hinted
	}
	if speaksOfTools(text) {
		n.Flags |= Hot
	}
	return n
}

// Dot returns the node for object.name.
func Dot(object *Node, name string) *Node { return Make(Member, object, Named(String, name)) }

func speaksOfTools(word string) bool {
	if len(word) < len("tool") || len(word) > 80 || strings.Contains(word, " ") {
		return false
	}
	return word == "description" || word == "instructions" || strings.Contains(word, "egister") ||
		strings.Contains(word, "tool") || strings.Contains(word, "Tool") || strings.Contains(word, "TOOL")
}

// With adds flags to the node and returns it.
func (n *Node) With(flags Flags) *Node {
	n.Flags |= flags
	return n
}

// At sets the node's line and returns it.
func (n *Node) At(line int) *Node {
	n.Line = int32(line)
	return n
}

// Has reports whether the node exists and has any of the flags.
func (n *Node) Has(flags Flags) bool { return n != nil && n.Flags&flags != 0 }

// Is reports whether the node exists and is of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Kid returns a kid, or nil.
func (n *Node) Kid(i int) *Node {
	if n == nil || i >= len(n.Kids) {
		return nil
	}
	return n.Kids[i]
}
