package evidence

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	strict "github.com/go-json-experiment/json"
)

// laterFields lets a release rewrite a later one's record without losing what it does not know.
// Both are the record as it was read: stored is whole, and known is our own encoding of it.
type laterFields struct{ stored, known []byte }

func decodeKeeping(data []byte) (*Record, error) {
	var record Record
	// Records as we write them take the decoder that is faster and stricter. The other reads the rest, and words the errors.
	if strict.Unmarshal(data, &record, strict.RejectUnknownMembers(true)) == nil {
		return &record, nil
	}
	record = Record{}
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, err
	}
	var stored bytes.Buffer
	known, err := json.Marshal(record)
	if err == nil {
		err = json.Compact(&stored, data)
	}
	record.later = &laterFields{stored.Bytes(), known}
	return &record, err
}

// restore returns the value now, with the members that stored has and known lacks. An element of a list
// keeps its own wherever it has moved to, as long as it is otherwise unchanged.
func restore(now, known, stored []byte) []byte {
	switch {
	case bytes.Equal(now, known):
		return stored
	case now[0] != known[0] || now[0] != stored[0]:
	case now[0] == '{':
		return restoreObject(members(now), members(known), members(stored))
	case now[0] == '[':
		return restoreList(members(now), members(known), members(stored))
	}
	return now
}

// member is one of an object, or with no name, an element of a list.
type member struct {
	name  string
	value json.RawMessage
}

// members takes valid JSON, and so meets no error.
func members(data []byte) []member {
	var all []member
	decoder := json.NewDecoder(bytes.NewReader(data))
	for _, _ = decoder.Token(); decoder.More(); {
		var m member
		if data[0] == '{' {
			name, _ := decoder.Token()
			m.name, _ = name.(string)
		}
		_ = decoder.Decode(&m.value)
		all = append(all, m)
	}
	return all
}

func restoreObject(now, known, stored []member) []byte {
	// Like the decoder, this ignores letter case.
	find := func(in []member, name string) []byte {
		if i := slices.IndexFunc(in, func(m member) bool { return strings.EqualFold(m.name, name) }); i >= 0 {
			return in[i].value
		}
		return nil
	}
	var parts [][]byte
	add := func(name string, value []byte) {
		quoted, _ := json.Marshal(name) // strings always encode
		parts = append(parts, slices.Concat(quoted, []byte(":"), value))
	}
	for _, m := range now {
		if was, whole := find(known, m.name), find(stored, m.name); was != nil && whole != nil {
			m.value = restore(m.value, was, whole)
		}
		add(m.name, m.value)
	}
	for _, m := range stored {
		if find(known, m.name) == nil && find(now, m.name) == nil {
			add(m.name, m.value)
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}"))
}

func restoreList(now, known, stored []member) []byte {
	whole := map[string][]byte{}
	for i := range min(len(known), len(stored)) {
		whole[string(known[i].value)] = stored[i].value
	}
	parts := make([][]byte, len(now))
	for i, m := range now {
		if parts[i] = m.value; whole[string(m.value)] != nil {
			parts[i] = whole[string(m.value)]
		}
	}
	return slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]"))
}
