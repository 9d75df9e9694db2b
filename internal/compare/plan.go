package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/config"
	"github.com/orderbench/orderbench/internal/scenario"
)

// MaxArms bounds a grid.
const MaxArms = 16

// Arm is one configuration.
type Arm struct {
	Name     string
	Image    string // "" for the one that the whole comparison uses
	Scenario *scenario.Scenario
	Provider *cluster.Provider // the caller's to fill in
}

// Plan makes an arm of each source under each combination of the varied values, which are written
// key=a,b. Every arm gets the first one's seed, unless that is what varies.
func Plan(common scenario.Input, sources, varied []string) ([]Arm, error) {
	type draft struct {
		labels []string
		image  string
		in     scenario.Input
	}
	// One scenario among configuration files is what each of them is run under.
	configs := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return !config.Is(source) })
	if i := slices.IndexFunc(sources, func(source string) bool { return !slices.Contains(configs, source) }); len(configs) > 1 && len(sources) == len(configs)+1 {
		common.Source, sources = sources[i], configs
	}
	var drafts []draft
	for _, source := range sources {
		d := draft{in: common}
		if slices.Contains(configs, source) {
			d.in.Configs = append(slices.Clone(common.Configs), source)
		} else {
			d.in.Source = source
		}
		if len(sources) > 1 {
			d.labels = []string{source}
		}
		drafts = append(drafts, d)
	}
	if len(sources) == 0 {
		drafts = []draft{{in: common}}
	}
	var keys []string
	for _, text := range varied {
		key, list, _ := strings.Cut(text, "=")
		values := splitValues(list)
		if key = strings.TrimSpace(key); len(values) < 2 || slices.Contains(values, "") || slices.Contains(keys, key) {
			return nil, fmt.Errorf("--vary %.60q: name each key once, with two values or more, as in producer.acks=1,all", key)
		}
		var grid []draft
		for _, d := range drafts {
			for _, value := range values {
				next := draft{append(slices.Clone(d.labels), key+"="+scenario.Shown(key, value)), d.image, d.in}
				switch key {
				case "image":
					next.image = value
				case "profile":
					next.in.Profiles = []string{value}
				default:
					next.in.Sets = append(slices.Clone(d.in.Sets), scenario.Override{Flag: "--vary", Key: key, Value: value})
				}
				grid = append(grid, next)
			}
		}
		if drafts, keys = grid, append(keys, key); len(drafts) > MaxArms {
			break
		}
	}
	if len(drafts) < 2 || len(drafts) > MaxArms {
		return nil, fmt.Errorf("a comparison has 2 to %d arms: give two scenarios or saved runs, or --vary KEY=A,B", MaxArms)
	}

	var arms []Arm
	var problems scenario.Problems
	for _, d := range drafts {
		if len(arms) > 0 && !slices.Contains(keys, "seed") {
			d.in.Sets = append(slices.Clone(d.in.Sets), scenario.Override{Key: "seed", Value: fmt.Sprint(arms[0].Scenario.Seed)})
		}
		s, err := scenario.Load(d.in)
		if problems = problems.And(d.in.Source, err); err != nil {
			continue
		}
		name := strings.Join(d.labels, " ")
		if slices.ContainsFunc(arms, func(a Arm) bool { return a.Name == name }) {
			name += fmt.Sprintf(" (arm %d)", len(arms)+1)
		}
		arms = append(arms, Arm{Name: name, Image: d.image, Scenario: s})
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return arms, nil
}

// splitValues splits at the commas that are not within brackets, so that hot(1%, 50%) stays whole.
func splitValues(list string) (values []string) {
	depth, start := 0, 0
	for i, c := range list + "," {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ',':
			if depth == 0 {
				values, start = append(values, strings.TrimSpace(list[start:i])), i+1
			}
		}
	}
	return values
}
