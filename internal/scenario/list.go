package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/internal/spelling"
)

const maxListed = 1000

// Listed is one entry of a suite file.
type Listed struct {
	Origin
	Input
	Name string
	Must string // pass, fail, or "" to go by what the scenario shows
}

// ReadList reads a suite file: a list, under scenarios, of files and catalogue names. A file that
// has no such list is taken to be one scenario.
func ReadList(source string) ([]Listed, error) {
	data, err := Read(source)
	if err != nil {
		return nil, err
	}
	all, problems := flatten(source, "", data)
	if !slices.ContainsFunc(all, func(a assignment) bool { return strings.HasPrefix(strings.ToLower(a.path)+".", "scenarios.") }) {
		return []Listed{{Origin: Origin{Source: source}, Input: Input{Source: source}}}, nil
	}

	var listed []Listed
	for _, a := range all {
		parts := strings.SplitN(a.path+"..", ".", 3)
		index, err := strconv.Atoi(parts[1])
		switch {
		case a.path == "scenarios" && a.unset:
			continue
		case parts[0] != "scenarios" || err != nil || index < 0 || index > len(listed):
			problems = append(problems, Problem{a.Origin, a.path, "a suite file has one key, scenarios, which holds a list"})
			continue
		case index == maxListed:
			return nil, fmt.Errorf("a suite has at most %d entries", maxListed)
		case index == len(listed):
			listed = append(listed, Listed{Origin: a.Origin})
		}
		if cause := listed[index].set(strings.TrimRight(parts[2], "."), a); cause != "" {
			problems = append(problems, Problem{a.Origin, a.path, cause})
		}
	}
	if len(listed) == 0 && len(problems) == 0 {
		problems = append(problems, Problem{Origin{Source: source}, "scenarios", "the list is empty"})
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return listed, nil
}

// set gives an entry one key, and says what is wrong if it cannot.
func (l *Listed) set(name string, a assignment) (cause string) {
	if key, ok := strings.CutPrefix(name, "set."); ok {
		l.Sets = append(l.Sets, Override{Flag: a.String(), Key: key, Value: a.value})
		return ""
	}
	if name == "" || name == "run" {
		l.Input.Source, l.BuiltIn = a.value, false
		if !filepath.IsAbs(a.value) {
			l.Input.Source = filepath.Join(filepath.Dir(a.Source), a.value)
		}
		if info, err := os.Stat(l.Input.Source); err != nil || info.IsDir() {
			l.Input.Source, l.BuiltIn = a.value, true
			if _, err := Entry(a.value); err != nil {
				return fmt.Sprintf("\"%s\" is not a file beside this one, and %v", printable(a.value), err)
			}
		}
		return ""
	}
	names := []string{"run", "set"}
	for _, k := range []key{text("name", &l.Name), choice("must", &l.Must, "pass", "fail"), boolean("fixed", &l.Fixed), boolean("chaos", &l.Chaos)} {
		if names = append(names, k.path); k.path == name {
			if err := k.set(a.value); err != nil {
				return fmt.Sprintf("\"%s\": %v", printable(a.value), err)
			}
			return ""
		}
	}
	return "not a key of an entry, which takes " + strings.Join(names, ", ") + spelling.DidYouMean(name, names)
}
