package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// entry is one key of a file.
type entry struct {
	Source
	key, value string
	raw        string // the value with no escapes undone, as librdkafka reads it
}

func isYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yml" || extension == ".yaml"
}

// readFile gives each document of a file.
func readFile(path string) ([][]entry, *Problem) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxFileSize+1))
	}
	switch {
	case err != nil:
		return nil, &Problem{Source{File: path}, cmp.Or(errors.Unwrap(err), err).Error()}
	case len(data) > MaxFileSize:
		return nil, &Problem{Source{File: path}, fmt.Sprintf("larger than %d MiB, the limit for a configuration", MaxFileSize>>20)}
	case bytes.IndexByte(data, 0) >= 0:
		return nil, &Problem{Source{File: path}, "it is not text in UTF-8, or in UTF-16 with a byte order mark"}
	case isYAML(path):
		return parseYAML(path, data)
	}
	return parseProperties(path, string(data))
}

// maxEntries bounds the lines of a properties file that hold a key.
const maxEntries = 5000

// parseProperties hands the library one logical line at a time, as it keeps no line numbers.
func parseProperties(path, text string) ([][]entry, *Problem) {
	documents, count := make([][]entry, 1), 0
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		at, line := Source{path, i + 1}, strings.TrimLeft(lines[i], " \t\f")
		if separator := strings.TrimSpace(lines[i]); separator == "#---" || separator == "!---" {
			documents = append(documents, nil)
		}
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var whole strings.Builder
		for ; (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1; line = strings.TrimLeft(lines[i], " \t\f") {
			whole.WriteString(line[:len(line)-1])
			if i++; i == len(lines) {
				lines = append(lines, "")
			}
		}
		line = whole.String() + line
		if count++; count > maxEntries {
			return nil, &Problem{at, fmt.Sprintf("a configuration has at most %d keys", maxEntries)}
		}
		parsed, err := loader.LoadBytes([]byte(line + "\n"))
		if err != nil { // a Windows path in librdkafka's dialect, or a mistake in Java's
			parsed, err = loader.LoadBytes([]byte(strings.ReplaceAll(line, `\`, `\\`) + "\n"))
		}
		if err != nil {
			return nil, &Problem{at, "not a line of name=value"}
		}
		_, raw, _ := strings.Cut(line, "=")
		for key, value := range parsed.Map() {
			documents[len(documents)-1] = append(documents[len(documents)-1], entry{at, key, value, strings.TrimSpace(raw)})
		}
	}
	return documents, nil
}

var (
	// Maven fills these in as it builds; until then they are not YAML.
	mavenFilter = regexp.MustCompile(`(?m)(:[ \t]+)(@[\w.-]+@)`)
	quoted      = regexp.MustCompile("['`\"].{2,}['`\"]")
)

func parseYAML(path string, data []byte) (documents [][]entry, problem *Problem) {
	decoder := yaml.NewDecoder(bytes.NewReader(mavenFilter.ReplaceAll(data, []byte(`$1"$2"`))))
	t := tree{path: path}
	for t.problem == nil {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if load, ok := errors.AsType[*yaml.LoadError](err); ok {
			return nil, &Problem{Source{path, load.Mark.Line}, "not valid YAML: " + quoted.ReplaceAllString(load.Message, "(not shown)")}
		} else if err != nil {
			return nil, &Problem{Source{File: path}, "not valid YAML"}
		}
		t.entries = nil
		t.walk("", 1, &document, 0)
		documents = append(documents, t.entries)
	}
	return nil, t.problem
}

// tree flattens YAML as Spring Boot does, so that nested and dotted keys are alike.
type tree struct {
	path    string
	entries []entry
	visits  int
	problem *Problem
}

func (t *tree) walk(key string, line int, n *yaml.Node, depth int) {
	if t.visits++; t.problem == nil && (t.visits > maxValues || depth > maxDepth || len(t.entries) > maxEntries) {
		t.problem = &Problem{Source{t.path, line}, fmt.Sprintf("nested deeper than %d levels, or with more than %d keys", maxDepth, maxEntries)}
	}
	if t.problem != nil {
		return
	}
	switch n.Kind {
	case yaml.AliasNode:
		t.walk(key, line, n.Alias, depth+1)
	case yaml.MappingNode:
		t.mapping(key, n, depth)
	case yaml.ScalarNode:
		value := n.Value
		if older, ok := yaml11[strings.ToLower(value)]; ok && n.Style == 0 {
			value = older
		}
		t.entries = append(t.entries, entry{Source{t.path, line}, key, value, value})
	default: // a document or a list. The items of a list are joined, as Kafka writes lists.
		first := len(t.entries)
		for _, item := range n.Content {
			t.walk(key, line, item, depth+1)
			if last := len(t.entries) - 1; last > first && t.entries[last].key == key && t.entries[first].key == key {
				t.entries[first].value += "," + t.entries[last].value
				t.entries = t.entries[:last]
			}
		}
	}
}

// yaml11 is the words that Spring's parser, which follows YAML 1.1, does not take as text.
var yaml11 = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false", "null": "", "~": ""}

func (t *tree) mapping(key string, n *yaml.Node, depth int) {
	seen := map[string]int{}
	for _, merges := range []bool{true, false} { // a mapping's own keys come later, and so win
		for pair := range slices.Chunk(n.Content, 2) {
			switch name := pair[0]; {
			case merges != (name.ShortTag() == "!!merge"):
			case merges:
				t.walk(key, name.Line, pair[1], depth+1)
			case seen[name.Value] > 0 && t.problem == nil:
				t.problem = &Problem{Source{t.path, name.Line}, fmt.Sprintf("the key of line %d is set again, which Spring Boot refuses", seen[name.Value])}
			default:
				seen[name.Value] = name.Line
				t.walk(strings.TrimPrefix(key+"."+name.Value, "."), name.Line, pair[1], depth+1)
			}
		}
	}
}
