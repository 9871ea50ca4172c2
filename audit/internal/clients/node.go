package clients

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// node is a value of any of the formats, held as JSON, with the key that it stands under. The zero node is an absent value.
type node struct {
	key    string
	offset int
	value  hujson.ValueTrimmed
}

func (n node) is(kind hujson.Kind) bool { return n.value != nil && n.value.Kind() == kind }

func (n node) absent() bool { return n.value == nil || n.is('n') }

// members returns an object's members in order. Of two with one key the last counts, as in the clients.
func (n node) members() []node {
	object, ok := n.value.(*hujson.Object)
	if !ok {
		return nil
	}
	var all []node
	at := map[string]int{}
	for _, m := range object.Members {
		key, _ := node{value: m.Name.Value}.text()
		member := node{key, m.Name.StartOffset, m.Value.Value}
		if i, again := at[key]; again {
			all[i] = member
			continue
		}
		at[key], all = len(all), append(all, member)
	}
	return all
}

// get follows keys. Another letter case counts only when the exact key is missing, since that is the one a client reads.
func (n node) get(keys ...string) node {
	for _, key := range keys {
		members := n.members()
		i := slices.IndexFunc(members, func(m node) bool { return m.key == key })
		if i < 0 {
			i = slices.IndexFunc(members, func(m node) bool { return strings.EqualFold(m.key, key) })
		}
		if i < 0 {
			return node{}
		}
		n = members[i]
	}
	return n
}

// text returns a string, or a number or boolean as a client would pass it on.
func (n node) text() (string, bool) {
	literal, ok := n.value.(hujson.Literal)
	if !ok || n.absent() {
		return "", false
	}
	return literal.String(), true
}

// texts returns an array of strings. An absent array is an empty one.
func (n node) texts() ([]string, bool) {
	array, ok := n.value.(*hujson.Array)
	if !ok {
		return nil, n.absent()
	}
	var all []string
	for _, element := range array.Elements {
		text, ok := node{value: element.Value}.text()
		if !ok {
			return nil, false
		}
		all = append(all, text)
	}
	return all, true
}

// elements returns an array's elements, each under its own name or else the array's key.
func (n node) elements() []node {
	array, ok := n.value.(*hujson.Array)
	if !ok {
		return nil
	}
	all := make([]node, len(array.Elements))
	for i, element := range array.Elements {
		all[i] = node{n.key, element.StartOffset, element.Value}.named()
	}
	return all
}

// named gives a node the name that it holds, if any.
func (n node) named() node {
	if name, ok := n.get("name").text(); ok {
		n.key = name
	}
	return n
}

// children returns an object's members or an array's elements.
func (n node) children() []node { return append(n.members(), n.elements()...) }

// first returns the first of some members that is there.
func (n node) first(keys ...string) node {
	for _, key := range keys {
		if member := n.get(key); !member.absent() {
			return member
		}
	}
	return node{}
}

func member(key string, offset int, value hujson.ValueTrimmed) hujson.ObjectMember {
	return hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key), StartOffset: offset}, Value: hujson.Value{Value: value}}
}
