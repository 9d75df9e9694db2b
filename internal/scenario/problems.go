package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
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

// didYouMean suggests the known name that is closest to a wrong one, if any is close. A name that is
// right but in the wrong section counts as close.
func didYouMean(wrong string, known []string) string {
	if len(wrong) > 200 {
		return ""
	}
	wrong = strings.ToLower(wrong)
	leaf := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	best, least := "", min(max(2, len(leaf(wrong))/3), len(wrong)/2)+1
	for _, name := range known {
		d := levenshtein.ComputeDistance(wrong, name)
		switch {
		case strings.NewReplacer("_", ".", "-", ".").Replace(wrong) == name:
			d = 0
		case strings.HasSuffix(name, "."+wrong), strings.Count(name, ".") <= 1 && leaf(name) == leaf(wrong):
			d = min(d, 1)
		case strings.HasPrefix(name, wrong+"."):
			d = min(d, 2)
		}
		if d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

func oneOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
