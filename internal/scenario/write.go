package scenario

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
)

// FileName is what a saved run calls its scenario.
const FileName = "scenario.yaml"

// Values is every key that is in use, by path: the scenario as a flat table. Client properties have
// their effective values.
func (s *Scenario) Values() map[string]string {
	values := map[string]string{}
	for _, k := range s.keys() {
		if v := k.get(); v != "" {
			values[k.path] = v
		}
	}
	for _, sec := range append(s.sections(), section{"producer", s.Producer.Effective}, section{"consumer", s.Consumer.Effective}) {
		for name, v := range sec.values {
			values[sec.path+"."+name] = props.Shown(name, v)
		}
	}
	for i, f := range s.Faults {
		var words []string
		for _, k := range usedKeys(f) {
			words = append(words, k.path+" "+k.get())
		}
		values["faults."+strconv.Itoa(i)] = f.Do + " " + strings.Join(words, " ")
	}
	return values
}

// usedKeys are the keys that a fault has a value for.
func usedKeys(f chaos.Fault) []key {
	kind, _ := chaos.KindOf(f.Do)
	return slices.DeleteFunc(faultKeys(&f), func(k key) bool {
		return k.get() == "" || (k.path != "at" && k.path != "every" && !slices.Contains(kind.Options, k.path))
	})
}

// YAML writes the scenario as a file that loads back to the same one, secrets aside. What follows
// from other keys, such as a client's defaults, is in comments, so that overrides still work on it.
func (s *Scenario) YAML() ([]byte, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, k := range s.keys() {
		if v := k.get(); v != "" {
			put(root, strings.Split(k.path, "."), scalar(v))
		}
	}
	implied := map[string]map[string]string{"producer": s.Producer.Effective, "consumer": s.Consumer.Effective, "expect": s.Expect}
	for _, sec := range s.sections() {
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, name := range slices.Sorted(maps.Keys(sec.values)) {
			put(node, []string{name}, scalar(props.Shown(name, sec.values[name])))
		}
		var comment []string
		for _, name := range slices.Sorted(maps.Keys(implied[sec.path])) {
			if _, given := sec.values[name]; !given {
				comment = append(comment, "  "+name+": "+implied[sec.path][name])
			}
		}
		label := put(root, strings.Split(sec.path, "."), node)
		if comment != nil {
			label.HeadComment = "Also in effect for " + sec.path + ":\n" + strings.Join(comment, "\n")
		}
	}

	faults := &yaml.Node{Kind: yaml.SequenceNode}
	for _, f := range s.Faults {
		node := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		put(node, []string{"do"}, scalar(f.Do))
		for _, k := range usedKeys(f) {
			put(node, []string{k.path}, scalar(k.get()))
		}
		faults.Content = append(faults.Content, node)
	}
	put(root, []string{"faults"}, faults)

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

func scalar(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	if n.ShortTag() == "!!null" {
		n.Tag = "!!str"
	}
	return n
}

// put sets a value in nested mappings, and returns the node of its name.
func put(in *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 1 {
		in.Content = append(in.Content, scalar(path[0]), value)
		return in.Content[len(in.Content)-2]
	}
	for i := 0; i < len(in.Content); i += 2 {
		if in.Content[i].Value == path[0] {
			return put(in.Content[i+1], path[1:], value)
		}
	}
	child := &yaml.Node{Kind: yaml.MappingNode}
	put(in, path[:1], child)
	return put(child, path[1:], value)
}

// Shown is the value of a key as it may appear in output.
func Shown(path, value string) string {
	for _, sec := range defaults().sections() {
		if name, ok := strings.CutPrefix(path, sec.path+"."); ok {
			return props.Shown(name, value)
		}
	}
	return value
}

// Redact removes the scenario's secrets from text that a client or a broker wrote.
func (s *Scenario) Redact(text string) string {
	var secrets []string
	for _, sec := range s.sections() {
		for name, value := range sec.values {
			if props.Shown(name, value) != value {
				secrets = append(append(secrets, value), secure.SecretsIn(value)...)
				secrets = append(secrets, strings.ReplaceAll(value, "\n", " ")) // as a user's program is given it
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret != "" {
			text = strings.ReplaceAll(text, secret, props.Redacted)
		}
	}
	return text
}

// RedactError is Redact for an error. What it wraps can still be found with errors.Is.
func (s *Scenario) RedactError(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{s.Redact(err.Error()), err}
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }
