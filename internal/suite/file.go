// Package suite runs many scenarios for CI, and sets them against an earlier suite's results.
package suite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/scenario"
)

// Entry is one scenario of a suite, and what it must do.
type Entry struct {
	Name     string // unique, and safe as a directory's name
	Scenario *scenario.Scenario
	MustFail bool
}

// Load reads suites from files, directories of scenarios, and the word catalog. What common sets
// applies to every entry. All problems are reported at once.
func Load(sources []string, common scenario.Input) ([]Entry, error) {
	var listed []scenario.Listed
	var problems scenario.Problems
	for _, source := range sources {
		found, err := list(source)
		listed, problems = append(listed, found...), problems.And(source, err)
	}

	var entries []Entry
	for _, l := range listed {
		in := common
		in.Source, in.BuiltIn, in.Fixed = l.Input.Source, l.BuiltIn, l.Fixed
		in.Sets, in.Chaos = slices.Concat(l.Sets, common.Sets), l.Chaos || common.Chaos
		s, err := scenario.Load(in)
		if problems = problems.And(in.Source, err); err != nil {
			continue
		}
		e := Entry{Name: l.Name, Scenario: s, MustFail: l.Must == "fail" || (l.Must == "" && s.Shows.Finding != "")}
		if l.Must == "pass" {
			s.Shows = scenario.Shows{}
		}
		if e.Name == "" {
			if e.Name = s.Name; in.Fixed {
				e.Name += "-fixed"
			}
		}
		// The name is the entry's identity in a baseline, so it must not depend on the entry's place.
		if e.Name = safeName(e.Name); slices.ContainsFunc(entries, func(o Entry) bool { return strings.EqualFold(o.Name, e.Name) }) {
			problems = append(problems, scenario.Problem{Origin: l.Origin, Key: "name", Cause: "a second entry is called " + e.Name + "; give it a name of its own"})
		}
		entries = append(entries, e)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return entries, nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func safeName(name string) string {
	if name = strings.Trim(unsafeInName.ReplaceAllString(fmt.Sprintf("%.60s", name), "-"), "-"); name == "" {
		return "defaults"
	}
	return name
}

func list(source string) (listed []scenario.Listed, err error) {
	one := func(in scenario.Input) {
		listed = append(listed, scenario.Listed{Origin: scenario.Origin{Source: in.Source}, Input: in})
	}
	info, err := os.Stat(source)
	switch {
	case err != nil && (source == "catalog" || source == "catalogue"):
		for _, name := range scenario.Catalogue() {
			one(scenario.Input{Source: name, BuiltIn: true})
			one(scenario.Input{Source: name, BuiltIn: true, Fixed: true})
		}
		return listed, nil
	case err != nil || !info.IsDir():
		return scenario.ReadList(source)
	}
	files, err := os.ReadDir(source)
	for _, f := range files {
		if ext := strings.ToLower(filepath.Ext(f.Name())); (ext == ".yaml" || ext == ".yml") && !f.IsDir() && f.Name()[0] != '.' {
			one(scenario.Input{Source: filepath.Join(source, f.Name())})
		}
	}
	if err == nil && len(listed) == 0 {
		err = errors.New("this directory has no .yaml file")
	}
	return listed, err
}
