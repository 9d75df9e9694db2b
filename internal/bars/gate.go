package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/compare"
	"github.com/orderbench/orderbench/internal/lab"
	runner "github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// gate counts the regressions that compare declares, with its default rounds, margin and metrics: for
// a configuration against itself, where the bar is at most 1 in 20, and for a handler 20% slower on a
// handler-bound load, where it is at least 9 in 10.
func gate(ctx context.Context, l *lab.Lab, o options) error {
	header("Second arm", "Comparisons", "Regressions declared", "Inconclusive")
	misses := 0
	for _, c := range []struct {
		name, handler string
		comparisons   int
		slower        bool
	}{{"same", "2ms", o.seeds, false}, {"slower", "2400us", o.seeds / 2, true}} {
		if !o.wants(c.name) {
			continue
		}
		var declared, unsure atomic.Int64
		var all errgroup.Group
		all.SetLimit(o.parallel)
		for seed := o.first; seed < o.first+c.comparisons; seed++ {
			all.Go(func() error {
				result, err := compareHandlers(ctx, l, seed, "2ms", c.handler)
				if err != nil {
					return err
				}
				if result.Verdict == reports.Fail {
					declared.Add(1)
				} else if result.Verdict != reports.Pass {
					unsure.Add(1)
				}
				if result.Verdict == reports.Fail != c.slower {
					logf("%s, seed %d: %s", c.name, seed, result.Summary)
				}
				return nil
			})
		}
		if err := all.Wait(); err != nil {
			return err
		}
		n := int(declared.Load())
		row("`app.handler: "+c.handler+"`", fmt.Sprint(c.comparisons), fmt.Sprint(n), fmt.Sprint(unsure.Load()))
		if (c.slower && 10*n < 9*c.comparisons) || (!c.slower && 20*n > c.comparisons) {
			misses++
		}
	}
	return missed(misses)
}

func compareHandlers(ctx context.Context, l *lab.Lab, seed int, handlers ...string) (*reports.Comparison, error) {
	rules := compare.Rules{Rounds: compare.DefaultRounds, Margin: compare.DefaultMargin}
	runs, err := compare.Rounds(ctx, handlers, rules.Rounds, rand.New(rand.NewPCG(uint64(seed), 0)), func(arm, _ int) (*reports.Result, error) {
		s, err := l.Load(scenario.Input{}, fmt.Sprint("seed=", seed), "cluster.brokers=1", "topic.partitions=2", "duration=1s",
			"workload.rate=700", "workload.entities=100", "app.members=1", "app.handler="+handlers[arm])
		if err != nil {
			return nil, err
		}
		trial, err := l.Run(ctx, s, runner.Options{})
		return trial.Result, err
	})
	return compare.Judge(runs, rules), errors.Join(err, ctx.Err())
}
