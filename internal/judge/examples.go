package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/reports"
)

// describe gives every finding with an example for each of its causes, the main cause first.
func describe(run *history.Run, src history.Source, checked *check.Result) []reports.Finding {
	type wanted struct {
		name  check.Name
		cause check.Cause
	}
	var wants []wanted
	var stories []*check.Story
	findings := make([]reports.Finding, check.Names)
	for name := range check.Names {
		f := &checked.Findings[name]
		findings[name] = reports.Finding{
			Name: name.String(), Count: f.Count, Entities: f.Entities, Causes: map[string]int64{}, Judged: !f.Unjudged,
		}
		for cause := range check.Causes {
			if f.Causes[cause] > 0 {
				findings[name].Causes[cause.String()] = f.Causes[cause]
			}
			if w := f.Witnesses[cause]; w.Seq != 0 {
				wants, stories = append(wants, wanted{name, cause}), append(stories, check.NewStory(name, w))
			}
		}
	}
	check.Tell(src, stories)
	for i, want := range wants {
		w := checked.Findings[want.name].Witnesses[want.cause]
		e := example(run, stories[i])
		e.Cause, e.Seq, e.Other = want.cause.String(), w.Seq, w.Other
		f := &findings[want.name]
		f.Examples = append(f.Examples, e)
		slices.SortStableFunc(f.Examples, func(a, b reports.Example) int { return cmp.Compare(f.Causes[b.Cause], f.Causes[a.Cause]) })
	}
	return findings
}

// Twin follows the events of another run's example through this run.
func Twin(run *history.Run, src history.Source, of reports.Example) reports.Example {
	story := &check.Story{Entity: of.Entity}
	for _, step := range of.Steps {
		story.Seqs = append(story.Seqs, step.Seq)
	}
	check.Tell(src, []*check.Story{story})
	return example(run, story)
}

func example(run *history.Run, story *check.Story) reports.Example {
	since := func(t history.Micros) float64 { return (t - run.Load.Start).Seconds() }
	e := reports.Example{Entity: story.Entity}
	first, last := history.Micros(math.MaxInt64), history.Micros(0)
	for _, stage := range []history.Stream{history.Sends, history.Log, history.Deliveries} {
		steps := story.Steps[stage]
		if stage == history.Sends { // outcomes come back in any order
			slices.SortStableFunc(steps, func(a, b check.Step) int { return cmp.Compare(a.Seq, b.Seq) })
		}
		for _, s := range steps {
			step := reports.Step{
				Stage: stage, Seq: s.Seq, Outcome: s.Outcome.String(), Partition: s.Partition, Offset: s.Offset,
				Replay: s.Flags&history.Replay != 0, Due: since(s.Due), Lease: s.Lease, Member: run.Leases[s.Lease].Member,
			}
			if stage != history.Log {
				step.At = since(s.At)
			}
			if run.Ledger && s.Outcome == history.Applied {
				step.Balance, step.Declined = &s.Balance, s.Declined
			}
			e.Steps = append(e.Steps, step)
			first, last = min(first, s.Due), max(last, s.Due, s.At)
		}
	}
	const margin, most = 2_000_000, 5
	for _, f := range run.Faults {
		if f.Proven && f.Start-margin <= last && first <= f.End+margin && len(e.Nearby) < most {
			e.Nearby = append(e.Nearby, fmt.Sprintf("%s on %s from %.1f s to %.1f s", f.Do, f.Target, since(f.Start), since(f.End)))
		}
	}
	return e
}
