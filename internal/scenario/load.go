package scenario

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/internal/config"
	"github.com/orderbench/orderbench/internal/props"
)

// Input is all that a user said about a scenario.
type Input struct {
	Source   string     // a file, a catalogue name, or "" for the defaults
	BuiltIn  bool       // Source is a catalogue name, whatever files there are
	Fixed    bool       // apply the source's fix
	Sets     []Override // applied in order, after the fix
	Faults   []string   // as in kill-broker@10s,for=8s
	Chaos    bool       // add a random schedule of faults
	Configs  []string   // client configuration, laid over the source and under its fix
	Profiles []string   // of Spring Boot
	Shard    Shard
	Embedded bool // it will run on the embedded cluster
	External bool // it will run on an external one
}

// Override sets one key from the command line.
type Override struct {
	Flag       string // for messages
	Key, Value string
	Malformed  bool // the flag had no value
}

// loader gathers assignments, layer upon layer, and then builds a scenario from those that remain.
type loader struct {
	Input
	*Scenario
	set      map[string]assignment
	problems Problems
	imported *config.Import
	late     bool // the layers that are still to come go over imported ones

	known          []string        // every key and section
	spoilt         map[string]bool // keys whose value was refused, and so must not be reasoned from
	faultPaths     []string        // for each fault, the prefix of its keys
	lastPartitions int             // once every fault has added its own
}

func newLoader(in Input) *loader {
	return &loader{Input: in, Scenario: defaults(), set: map[string]assignment{}, spoilt: map[string]bool{}}
}

// Expectations reads overrides that may only change expect, for judging a saved run anew.
func Expectations(sets []Override) (map[string]string, error) {
	l := newLoader(Input{})
	for _, o := range sets {
		if !strings.HasPrefix(o.Key, "expect.") {
			l.problems = append(l.problems, Problem{Origin{Source: o.Flag}, o.Key, "only expect keys can change after a run"})
			continue
		}
		l.override(o)
	}
	if l.build(); len(l.parseExpect()) < len(l.setExpect) || len(l.problems) > 0 {
		return nil, l.problems
	}
	return l.setExpect, nil
}

// Load builds a scenario. If anything is wrong with it, the error is Problems and holds all of it.
func Load(in Input) (*Scenario, error) {
	switch info, err := os.Stat(in.Source); {
	case in.BuiltIn || in.Source == "":
	case err != nil || info.IsDir():
		in.BuiltIn = slices.Contains(Catalogue(), in.Source)
	case config.Is(in.Source):
		in.Source, in.Configs = "", append(slices.Clone(in.Configs), in.Source)
	}
	l := newLoader(in)
	var fix []assignment
	if in.Source != "" {
		read := Read
		if in.BuiltIn {
			read = Entry
		}
		data, err := read(in.Source)
		if err != nil {
			return nil, Problems{{Origin: Origin{Source: in.Source}, Cause: err.Error()}}
		}
		l.Name = strings.TrimSuffix(filepath.Base(in.Source), filepath.Ext(in.Source))
		fix = l.file(data)
	} else if in.Fixed {
		l.problems = append(l.problems, Problem{Origin: Origin{Source: "--fixed"}, Cause: "name a scenario that has a fix; orderbench scenarios lists them"})
	}
	l.importConfigs()
	l.late = true
	l.layer(fix)
	for _, o := range in.Sets {
		l.override(o)
	}
	for _, f := range in.Faults {
		l.faultFlag(f)
	}

	l.finishImport()
	l.build()
	l.validate()
	if len(l.problems) == 0 {
		return l.Scenario, nil
	}
	slices.SortStableFunc(l.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(b.Source, a.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return nil, slices.Compact(l.problems)
}

// Read returns the text of a scenario file or, if there is no such file, of a catalogue entry.
func Read(source string) ([]byte, error) {
	if info, err := os.Stat(source); err != nil || info.IsDir() {
		entry, notBuiltIn := Entry(source)
		if notBuiltIn == nil {
			return entry, nil
		}
		if err == nil {
			return nil, fmt.Errorf("this is a directory; a saved run's scenario is %s", filepath.Join(source, FileName))
		}
		if os.IsNotExist(err) {
			return nil, fmt.Errorf("no such file, and %w", notBuiltIn)
		}
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("larger than %d MiB, the limit for a scenario", MaxFileSize>>20)
	}
	return data, err
}

// file applies a scenario file, and returns its fix if that is to be applied.
func (l *loader) file(data []byte) []assignment {
	all, problems := flatten(l.Source, "", data)
	l.problems = append(l.problems, problems...)
	var base, fix []assignment
	for _, a := range all {
		if path, isFix := strings.CutPrefix(a.path, "fix."); isFix {
			a.path = path
			fix = append(fix, a)
		} else {
			base = append(base, a)
		}
	}
	l.layer(base)
	switch {
	case !l.Fixed:
		for _, a := range fix {
			l.checkName(a)
		}
	case len(fix) == 0 && len(problems) == 0:
		l.problems = append(l.problems, Problem{Origin: Origin{Source: l.Source}, Key: "fix", Cause: "--fixed was given, but this scenario has no fix"})
	default:
		return append(fix, assignment{path: "shows", unset: true}, assignment{path: "about", unset: true})
	}
	return nil
}

func (l *loader) override(o Override) {
	o.Key, o.Value = strings.TrimSpace(o.Key), strings.TrimSpace(o.Value)
	if o.Malformed {
		name, _, _ := strings.Cut(strings.ReplaceAll(o.Key, ":", " "), " ") // the rest may be a secret
		l.problems = append(l.problems, Problem{Origin{Source: o.Flag}, name, "needs a value; --set takes key=value"})
		return
	}
	if strings.HasPrefix(o.Value, "[") || strings.HasPrefix(o.Value, "{") {
		all, problems := flatten(o.Flag, o.Key, []byte(o.Value))
		l.problems = append(l.problems, problems...)
		l.layer(all)
		return
	}
	if n := len(o.Value); n >= 2 && o.Value[0] == o.Value[n-1] && (o.Value[0] == '"' || o.Value[0] == '\'') && !isCommand(o.Key) {
		o.Value = o.Value[1 : n-1]
	}
	l.layer([]assignment{{Origin: Origin{Source: o.Flag}, path: o.Key, value: o.Value, unset: o.Value == "" || o.Value == "null"}})
}

// faultFlag adds a fault written as NAME@TIME, followed by any ,key=value.
func (l *loader) faultFlag(text string) {
	origin := Origin{Source: "--fault " + printable(text)}
	head, options, _ := strings.Cut(text, ",")
	do, at, ok := strings.Cut(head, "@")
	if !ok {
		l.problems = append(l.problems, Problem{Origin: origin, Cause: "write NAME@TIME, as in kill-broker@10s or kill-broker@10s,for=8s"})
		return
	}
	prefix := "faults." + strconv.Itoa(slices.Max(append(l.faultIndexes(), -1))+1) + "."
	all := []assignment{{Origin: origin, path: prefix + "do", value: do}, {Origin: origin, path: prefix + "at", value: at}}
	for option := range strings.SplitSeq(options, ",") {
		if name, value, _ := strings.Cut(option, "="); option != "" {
			all = append(all, assignment{Origin: origin, path: prefix + strings.TrimSpace(name), value: value})
		}
	}
	l.layer(all)
}

// layer applies assignments over those before.
func (l *loader) layer(all []assignment) {
	// The length of the load is given one way or the other, so a later layer's way replaces an earlier's.
	for _, a := range all {
		if other, ok := map[string]string{"duration": "records", "records": "duration"}[a.path]; ok && !a.unset {
			if old, was := l.set[other]; was && (old.Line > 0 || a.Line > 0) {
				delete(l.set, other)
			}
		}
		section, name, _ := strings.Cut(a.path, ".")
		for _, other := range props.OtherNames(name) {
			if a.imported || l.set[section+"."+other].imported {
				delete(l.set, section+"."+other)
			}
		}
	}
	for _, a := range all {
		switch {
		case !l.checkName(a):
		case a.unset:
			maps.DeleteFunc(l.set, func(path string, _ assignment) bool {
				return path == a.path || (strings.HasPrefix(path, a.path+".") && l.isGroup(a.path))
			})
		default:
			a.late = l.late
			l.set[a.path] = a
		}
	}
}

// refuse reports a problem at the first of the given keys that the user set.
func (l *loader) refuse(paths string, format string, args ...any) {
	candidates := strings.Fields(paths)
	if l.isSet(paths) { // one key, which a user's spelling may have put spaces in
		candidates = []string{paths}
	}
	p := Problem{Origin: Origin{Source: cmp.Or(l.Source, "the defaults")}, Key: candidates[0], Cause: fmt.Sprintf(format, args...)}
	for _, path := range candidates {
		if a, ok := l.set[path]; ok {
			p.Origin, p.Key = a.Origin, path
			break
		}
	}
	l.problems = append(l.problems, p)
}

// conflict is refuse for a problem between keys, which is none if one of them was itself refused.
func (l *loader) conflict(paths string, format string, args ...any) {
	if !slices.ContainsFunc(strings.Fields(paths), func(path string) bool { return l.spoilt[path] }) {
		l.refuse(paths, format, args...)
	}
}

func (l *loader) isSet(path string) bool {
	_, ok := l.set[path]
	return ok
}
