package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"
)

// Limits of a scenario file. They also stop aliases from expanding without end.
const (
	MaxFileSize = 1 << 20
	maxDepth    = 16
	maxValues   = 100_000
)

// assignment gives one key a value. Files, flags and fixes all come down to a list of these.
type assignment struct {
	Origin
	path, value string
	unset       bool // back to the default, along with every key below it

	imported bool   // from a client's configuration
	late     bool   // from a fix or a flag, which go over that
	missing  string // what an imported value lacks
}

// flattener turns YAML into assignments with dotted paths, so that nested and dotted keys are alike.
type flattener struct {
	source   string
	lined    bool // positions mean something to the user
	out      []assignment
	problems Problems
	seen     map[string]int
	visits   int
}

func flatten(source, prefix string, data []byte) ([]assignment, Problems) {
	f := &flattener{source: source, lined: prefix == "", seen: map[string]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for documents := 0; ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return f.out, f.problems
		} else if err != nil {
			return nil, Problems{f.syntaxProblem(err)}
		}
		if len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null" {
			continue
		}
		switch root := doc.Content[0]; {
		case documents > 0:
			f.refuse(root, "", "a second YAML document begins here; a file holds one scenario")
		case prefix == "" && root.Kind != yaml.MappingNode:
			f.refuse(root, "", "a scenario is lines of `key: value`, with a space after the colon")
		default:
			if f.walk(prefix, root, root, 0); f.visits > maxValues {
				return nil, f.problems[len(f.problems)-1:]
			}
		}
		documents++
	}
}

func (f *flattener) syntaxProblem(err error) Problem {
	p := Problem{Origin: Origin{Source: f.source}, Cause: "not valid YAML: " + err.Error()}
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		p.Cause = "not valid YAML: " + load.Message
		if load.ContextMsg != "" && load.ContextMark.Line > 0 {
			p.Cause += fmt.Sprintf(" (%s, from line %d)", load.ContextMsg, load.ContextMark.Line)
		}
		if f.lined {
			p.Line, p.Column = load.Mark.Line, load.Mark.Column
		}
	}
	return p
}

func (f *flattener) origin(n *yaml.Node) Origin {
	if !f.lined {
		return Origin{Source: f.source}
	}
	return Origin{f.source, n.Line, n.Column}
}

func (f *flattener) refuse(n *yaml.Node, path, cause string) {
	f.problems = append(f.problems, Problem{f.origin(n), path, cause})
}

// walk flattens n, which the node at gave the name path.
func (f *flattener) walk(path string, at, n *yaml.Node, depth int) {
	if f.visits++; f.visits > maxValues || depth > maxDepth {
		if f.visits <= maxValues+1 {
			f.refuse(at, "", fmt.Sprintf("nested deeper than %d levels or larger than %d values", maxDepth, maxValues))
			f.visits = maxValues + 1
		}
		return
	}
	switch n.Kind {
	case yaml.AliasNode:
		f.walk(path, at, n.Alias, depth+1)
	case yaml.MappingNode:
		f.mapping(path, n, depth)
	case yaml.SequenceNode:
		f.sequence(path, at, n, depth)
	default:
		f.assign(at, assignment{path: path, value: n.Value, unset: n.ShortTag() == "!!null"})
	}
}

func (f *flattener) assign(at *yaml.Node, a assignment) {
	if line, twice := f.seen[a.path]; twice {
		f.refuse(at, a.path, fmt.Sprintf("set twice, here and on line %d", line))
	}
	a.Origin, f.seen[a.path] = f.origin(at), at.Line
	f.out = append(f.out, a)
}

func (f *flattener) mapping(path string, n *yaml.Node, depth int) {
	for i := 0; i+1 < len(n.Content); i += 2 {
		name, value := n.Content[i], n.Content[i+1]
		switch {
		case name.ShortTag() == "!!merge":
			before := len(f.out)
			f.walk(path, name, value, depth+1)
			for _, merged := range f.out[before:] {
				delete(f.seen, merged.path) // the mapping's own keys may replace them
			}
		case name.Kind != yaml.ScalarNode:
			f.refuse(name, path, "a key must be a plain name")
		case path == "":
			f.walk(name.Value, name, value, depth+1)
		default:
			f.walk(path+"."+name.Value, name, value, depth+1)
		}
	}
}

func (f *flattener) sequence(path string, at, n *yaml.Node, depth int) {
	if path == "faults" || path == "scenarios" || strings.HasSuffix(path, ".faults") {
		f.assign(at, assignment{path: path, unset: true})
		for i, item := range n.Content {
			f.walk(path+"."+strconv.Itoa(i), item, item, depth+1)
		}
		return
	}
	var words []string
	for _, item := range n.Content {
		if item.Kind != yaml.ScalarNode {
			f.refuse(item, path, "a list here holds plain values only")
			return
		}
		words = append(words, item.Value)
	}
	// A command's words are kept apart; any other list is Kafka's, which writes lists with commas.
	value := strings.Join(words, ",")
	if isCommand(path) {
		value = shellquote.Join(words...)
	}
	f.assign(at, assignment{path: path, value: value})
}
