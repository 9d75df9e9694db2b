package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/spelling"
)

// names are the path of every key and section.
func (l *loader) names() (names []string) {
	if l.known == nil {
		for _, k := range l.keys() {
			l.known = append(l.known, k.path)
		}
		for _, s := range l.sections() {
			l.known = append(l.known, s.path)
		}
		l.known = append(l.known, "faults", "fix")
	}
	return l.known
}

// isGroup reports whether a path holds keys and not a value.
func (l *loader) isGroup(path string) bool {
	index, rest := faultPath(path)
	return path == "faults" || path == "fix" || (index >= 0 && rest == "") ||
		slices.ContainsFunc(l.sections(), func(s section) bool { return s.path == path }) ||
		slices.ContainsFunc(l.names(), func(name string) bool { return strings.HasPrefix(name, path+".") })
}

// faultPath splits faults.N.key; the index is negative for any other path.
func faultPath(path string) (index int, key string) {
	rest, ok := strings.CutPrefix(path, "faults.")
	number, key, _ := strings.Cut(rest, ".")
	if index, err := strconv.Atoi(number); ok && err == nil && index >= 0 && strconv.Itoa(index) == number {
		return index, key
	}
	return -1, ""
}

// checkName reports whether an assignment is to something that can take a value, and says so if not.
// Names within sections and faults are judged later, when the client and the kind are known.
func (l *loader) checkName(a assignment) bool {
	index, _ := faultPath(a.path)
	inSection := slices.ContainsFunc(l.sections(), func(s section) bool { return strings.HasPrefix(a.path, s.path+".") })
	var cause string
	switch {
	case l.isGroup(a.path) && a.unset:
	case l.isGroup(a.path) && index >= 0, strings.HasPrefix(a.path+".", "faults.") && index < 0:
		a.path, cause = "faults", "write a list, one fault to a line, as in `- {at: 10s, do: kill-broker}`"
	case l.isGroup(a.path):
		cause = "holds keys, not a value; write each as `key: value`, with a space after the colon"
	case index >= maxFaults:
		cause = fmt.Sprintf("a scenario holds at most %d faults", maxFaults)
	case index < 0 && !inSection && !slices.Contains(l.names(), a.path):
		cause = "unknown key" + l.suggestKey(a.path)
	}
	if cause != "" {
		l.problems = append(l.problems, Problem{a.Origin, a.path, cause})
	}
	return cause == ""
}

func (l *loader) suggestKey(path string) string {
	if hint := spelling.DidYouMean(path, l.names()); hint != "" {
		return hint
	}
	// The section may be what is misspelt.
	var tops []string
	for _, name := range l.names() {
		top, _, _ := strings.Cut(name, ".")
		tops = append(tops, top)
	}
	top, _, _ := strings.Cut(path, ".")
	if !slices.Contains(tops, top) {
		if hint := spelling.DidYouMean(top, tops); hint != "" {
			return hint
		}
		return "; the top-level keys are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(tops))), ", ")
	}
	var siblings []string
	for _, name := range l.names() {
		if rest, ok := strings.CutPrefix(name, top+"."); ok {
			siblings = append(siblings, rest)
		}
	}
	if siblings == nil {
		return "; " + top + " takes a single value"
	}
	return "; " + top + " has " + strings.Join(siblings, ", ")
}

// build parses every assignment into its field.
func (l *loader) build() {
	for _, k := range l.keys() {
		l.apply(k.path, k)
	}
	for _, s := range l.sections() {
		for path, a := range l.set {
			if name, ok := strings.CutPrefix(path, s.path+"."); ok {
				s.values[name] = a.value
			}
		}
	}
	byFault := map[int][]string{}
	for _, path := range slices.Sorted(maps.Keys(l.set)) {
		if index, key := faultPath(path); index >= 0 {
			byFault[index] = append(byFault[index], key)
		}
	}
	for _, index := range l.faultIndexes() {
		l.buildFault("faults."+strconv.Itoa(index)+".", byFault[index])
	}
}

func (l *loader) apply(path string, k key) {
	if a, ok := l.set[path]; ok {
		if err := k.set(a.value); err != nil {
			l.spoilt[path] = true
			if isCommand(path) { // it may hold a secret
				l.refuse(path, "%v", err)
			} else {
				l.refuse(path, "\"%s\": %v", printable(a.value), err)
			}
		}
	}
}

func (l *loader) faultIndexes() (indexes []int) {
	for path := range l.set {
		if index, _ := faultPath(path); index >= 0 {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

func (l *loader) buildFault(prefix string, given []string) {
	here := prefix + strings.Join(given, " "+prefix) // any key of this fault, to place a problem by
	var names []string
	for _, k := range chaos.Kinds() {
		names = append(names, k.Default.Do)
	}
	do := strings.ToLower(strings.TrimSpace(l.set[prefix+"do"].value))
	kind, known := chaos.KindOf(do)
	switch hint := spelling.DidYouMean(do, names); {
	case do == "":
		l.refuse(here, "this fault needs do: one of %s", oneOf(names))
	case !known && hint != "":
		l.refuse(prefix+"do", "\"%s\" is not a fault%s", printable(do), hint)
	case !known:
		l.refuse(prefix+"do", "\"%s\" is not a fault; use %s", printable(do), oneOf(names))
	}
	if !l.isSet(prefix + "at") {
		l.refuse(prefix+"do "+here, "this fault needs at: the time from the start of the load")
	}

	f := kind.Default
	takes := append([]string{"do", "at", "every"}, kind.Options...)
	for _, k := range faultKeys(&f) {
		if !known {
			takes = append(takes, k.path)
		}
		l.apply(prefix+k.path, k)
	}
	for _, name := range given {
		if !slices.Contains(takes, name) {
			l.refuse(prefix+name, "not a key of this fault, which takes %s%s", strings.Join(takes, ", "), spelling.DidYouMean(name, takes))
		}
	}
	if known {
		l.Scenario.Faults, l.faultPaths = append(l.Scenario.Faults, f), append(l.faultPaths, prefix)
	}
}
