package keys

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const maxNesting = 1000

// readJSON reads fields from one JSON object on each line. A dot in a name goes into a nested
// object, unless a field has that very name. A field that is null or missing is no key.
func (s *Sample) readJSON(in io.Reader, o Options) error {
	s.start(o.Columns, o.Entity)
	names := o.wanted()
	literal, nested := make([]string, len(names)), make([]string, len(names))
	for i, name := range names {
		literal[i] = gjson.Escape(name)
		nested[i] = strings.ReplaceAll(literal[i], `\.`, ".")
	}
	cells, found := make([][]byte, len(names)), make([]bool, len(names))
	spare := make([][64]byte, len(names)) // so that a key of the usual size needs no memory of its own
	var fields []string                   // of the first object

	err := eachLine(in, func(number int, line []byte) error {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			return nil
		}
		if len(line) > maxNesting && bytes.Count(line, []byte("["))+bytes.Count(line, []byte("{")) > 100*maxNesting {
			return atLine(number, "more than %d objects and arrays on one line", 100*maxNesting)
		}
		if line[0] != '{' || !gjson.ValidBytes(line) {
			return atLine(number, "not one whole JSON object; JSON Lines has one on each line (jq -c writes that)")
		}
		if fields == nil {
			fields = []string{}
			gjson.ParseBytes(line).ForEach(func(name, _ gjson.Result) bool {
				fields = append(fields, name.Str)
				return true
			})
			if len(o.Columns) == 0 {
				return fmt.Errorf("name the key with --column; the first line has %s", list(fields))
			}
		}
		object := string(line)
		for i := range names {
			value := gjson.Get(object, literal[i])
			if !value.Exists() && nested[i] != literal[i] {
				value = gjson.Get(object, nested[i])
			}
			switch found[i] = found[i] || value.Exists(); value.Type {
			case gjson.Null:
				cells[i] = nil
			case gjson.String:
				cells[i] = append(spare[i][:0], value.Str...)
			default:
				cells[i] = append(spare[i][:0], value.Raw...)
			}
		}
		return s.add(number, cells, 1)
	})
	switch missing := slices.Index(found, false); {
	case err != nil:
		return err
	case fields == nil:
		return errors.New("it holds no keys")
	case missing >= 0:
		return fmt.Errorf("no line has the field %q; the first has %s", names[missing], list(fields))
	}
	return nil
}

// wanted is the columns and then the entity, as Sample.add takes its cells.
func (o Options) wanted() []string {
	if o.Entity == "" {
		return o.Columns
	}
	return append(slices.Clone(o.Columns), o.Entity)
}

func list(names []string) string { return fmt.Sprintf("%.40q", names[:min(len(names), 30)]) }
