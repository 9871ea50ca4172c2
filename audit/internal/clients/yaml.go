package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// An alias can repeat or hold itself, so these bound what a document expands to.
const (
	maxYAMLBytes  = 1 << 20
	maxYAMLValues = 200_000
	maxYAMLDepth  = 200
)

var yamlPlace = regexp.MustCompile(`^yaml: line (\d+)`)

// parseYAML returns each of a file's documents.
func parseYAML(path string, data []byte) ([]node, error) {
	if len(data) > maxYAMLBytes {
		return nil, fmt.Errorf("%s: YAML is read up to %d bytes", path, maxYAMLBytes)
	}
	c := yamlConverter{ends: append([]int{0}, lineEnds(data)...)}
	var documents []node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			if m := yamlPlace.FindStringSubmatch(err.Error()); m != nil {
				path += ":" + m[1]
			}
			return nil, fmt.Errorf("%s: not valid YAML: look for a tab, a wrong indent, or a value that needs quotes", path)
		}
		if root := (node{value: c.convert(document.Content[0], 0)}); c.values > maxYAMLValues {
			return nil, fmt.Errorf("%s: it nests or its aliases expand past the limit of %d levels or %d values", path, maxYAMLDepth, maxYAMLValues)
		} else if !root.absent() {
			documents = append(documents, root)
		}
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s: %w", path, ErrEmpty)
	}
	return documents, nil
}

type yamlConverter struct {
	// ends holds the offset of each line's end, by its number.
	ends   []int
	values int
}

func (c *yamlConverter) offset(n *yaml.Node) int { return c.ends[min(n.Line, len(c.ends)-1)] }

func (c *yamlConverter) convert(n *yaml.Node, depth int) hujson.ValueTrimmed {
	if c.values++; depth > maxYAMLDepth {
		c.values += maxYAMLValues
	}
	switch {
	case c.values > maxYAMLValues, n.Tag == "!!null":
		return nil
	case n.Kind == yaml.AliasNode:
		return c.convert(n.Alias, depth+1)
	case n.Kind == yaml.MappingNode:
		return c.mapping(n, depth)
	case n.Kind == yaml.SequenceNode:
		array := &hujson.Array{}
		for _, element := range n.Content {
			array.Elements = append(array.Elements, hujson.Value{Value: c.convert(element, depth+1), StartOffset: c.offset(element)})
		}
		return array
	}
	return hujson.String(n.Value)
}

func (c *yamlConverter) mapping(n *yaml.Node, depth int) *hujson.Object {
	var merged, own []hujson.ObjectMember
	for pair := range slices.Chunk(n.Content, 2) {
		value := node{value: c.convert(pair[1], depth+1)}
		if pair[0].Tag != "!!merge" {
			own = append(own, member(pair[0].Value, c.offset(pair[0]), value.value))
			continue
		}
		// The last of a key counts, so what overrides comes later.
		for _, source := range slices.Backward(append(value.elements(), value)) {
			if object, ok := source.value.(*hujson.Object); ok {
				merged = append(merged, object.Members...)
			}
		}
	}
	return &hujson.Object{Members: append(merged, own...)}
}
