package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Origin is where a value was written: a place in a file, or a flag.
type Origin struct {
	Source       string
	Line, Column int
}

func (o Origin) String() string {
	if o.Line == 0 {
		return o.Source
	}
	if o.Column == 0 {
		return fmt.Sprintf("%s:%d", o.Source, o.Line)
	}
	return fmt.Sprintf("%s:%d:%d", o.Source, o.Line, o.Column)
}

// Problem is one thing wrong with a scenario.
type Problem struct {
	Origin
	Key, Cause string
}

// Problems is everything that is wrong with a scenario.
type Problems []Problem

// And adds an error about a source, which may itself be Problems, or nil.
func (ps Problems) And(source string, err error) Problems {
	more, ok := errors.AsType[Problems](err)
	if !ok && err != nil {
		more = Problems{{Origin: Origin{Source: source}, Cause: err.Error()}}
	}
	return append(ps, slices.DeleteFunc(more, func(p Problem) bool { return slices.Contains(ps, p) })...)
}

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String() + ": "
		if p.Key != "" {
			lines[i] += printable(p.Key) + ": "
		}
		lines[i] += p.Cause
	}
	if len(ps) == 1 {
		return lines[0]
	}
	const most = 50
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(ps)-most))
	}
	return fmt.Sprintf("the input has %d problems:\n  %s", len(ps), strings.Join(lines, "\n  "))
}

// printable shortens a user's text and shows any character in it that could not be seen.
func printable(text string) string {
	quoted := fmt.Sprintf("%+.120q", text)
	return quoted[1 : len(quoted)-1]
}

func oneOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
