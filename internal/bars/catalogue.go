package main

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/lab"
	runner "github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// tally is how one form of one entry fared over the seeds.
type tally struct {
	good, runs int
	values     []float64 // of the metric that the entry shows
}

func (t tally) score() string { return fmt.Sprintf("%d of %d", t.good, t.runs) }

func (t tally) spread() string {
	if len(t.values) == 0 {
		return ""
	}
	least, most := slices.Min(t.values), slices.Max(t.values)
	if least == most {
		return fmt.Sprint(least)
	}
	return fmt.Sprint(least, " to ", most)
}

// catalogue runs each entry broken and fixed. The broken form must show what it declares, and the
// fixed form must pass.
func catalogue(ctx context.Context, l *lab.Lab, o options) error {
	header("Entry", "Shows", "Reproduced", "Measured", "Fix passed", "Measured")
	misses := 0
	for _, name := range scenario.Catalogue() {
		if !o.wants(name) {
			continue
		}
		entry, err := l.Load(scenario.Input{Source: name})
		if err != nil {
			return err
		}
		var forms [2]tally
		for i := range forms {
			if o.broken && i == 1 {
				continue
			}
			if forms[i], err = repeat(ctx, l, o, entry, i == 1); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			misses += o.seeds - forms[i].good
		}
		shows := "`" + entry.Shows.Cause + "`"
		if entry.Shows.Finding != "" {
			shows = "`" + entry.Shows.Finding + "`, " + shows
		}
		row("`"+name+"`", shows, forms[0].score(), forms[0].spread(), forms[1].score(), forms[1].spread())
	}
	return missed(misses)
}

func repeat(ctx context.Context, l *lab.Lab, o options, entry *scenario.Scenario, fixed bool) (t tally, err error) {
	var mu sync.Mutex
	var runs errgroup.Group
	if runs.SetLimit(o.parallel); lab.TouchesBrokers(entry) {
		runs.SetLimit(1)
	}
	for seed := o.first; seed < o.first+o.seeds; seed++ {
		runs.Go(func() error {
			s, err := l.Load(scenario.Input{Source: entry.Name, Fixed: fixed}, fmt.Sprint("seed=", seed))
			if err != nil {
				return err
			}
			trial, err := l.Run(ctx, s, runner.Options{})
			if err != nil {
				return err
			}
			miss := judge.Shown(trial.Result, s.Shows.Finding, s.Shows.Cause)
			mu.Lock()
			defer mu.Unlock()
			if reading := judge.Read(trial.Result)[entry.Shows.Finding]; reading.Measured {
				t.values = append(t.values, reading.Value)
			}
			if t.runs++; miss == nil {
				t.good++
				return nil
			}
			logf("%s, fixed %t, seed %d: %v", entry.Name, fixed, seed, miss)
			return l.Keep(trial)
		})
	}
	err = runs.Wait()
	return t, err
}

// chaos runs the safe producer, with a version guard, under random faults. Every run must pass.
func chaos(ctx context.Context, l *lab.Lab, o options) error {
	header("Seed", "Faults", "Verdict", "Redelivered", "Superseded")
	misses := 0
	for seed := o.first; seed < o.first+o.seeds; seed++ {
		s, err := l.Load(scenario.Input{Chaos: true}, "app.guard=version", fmt.Sprint("seed=", seed))
		if err != nil {
			return err
		}
		trial, err := l.Run(ctx, s, runner.Options{})
		if err != nil {
			return err
		}
		faults := ""
		for _, f := range trial.Faults {
			faults += ", " + f.Do
		}
		row(fmt.Sprint(seed), faults[2:], string(trial.Verdict),
			reports.Number(trial.Findings["redelivered"].Count), reports.Number(trial.Findings["superseded"].Count))
		if trial.Verdict != reports.Pass {
			misses++
			logf("seed %d: %v", seed, trial.Reasons)
			if err := l.Keep(trial); err != nil {
				return err
			}
		}
	}
	return missed(misses)
}
