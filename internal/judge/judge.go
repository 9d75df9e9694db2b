// Package judge turns a saved history into a result with a verdict. Every command that gives a
// verdict on a run, live or offline, comes through here.
package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/measure"
	"github.com/orderbench/orderbench/reports"
)

// leastSent is the share of the planned records that must have been sent for a run to count.
const leastSent = 0.95

const shardThroughput = "throughput is expected of all shards together, so merge judges it"

// Judge reads a history. With a focus other than check.AllEntities, the examples are of that entity;
// counts and the verdict always cover the whole run.
func Judge(run *history.Run, src history.Source, focus int64) *reports.Result {
	var measured *measure.Result
	var wg sync.WaitGroup
	wg.Go(func() { measured = measure.Measure(run, src) })
	checked := check.Check(run, src, focus)
	findings := describe(run, src, checked)
	wg.Wait()

	r := &reports.Result{
		Format: reports.Format, Name: run.Name, Seed: run.Seed, Started: run.Started, Version: run.Version,
		Cluster: run.Cluster, Topic: run.Topic, Producer: run.Producer, Consumer: run.Consumer, Shard: run.Shard,
		Records:  checked.Counts,
		Findings: map[string]reports.Finding{}, Throughput: measured.Throughput, Latency: measured.Latency, Lag: measured.Lag,
		Partitions: measured.Partitions, Members: measured.Members, Brokers: measured.Brokers, Rebalances: measured.Rebalances,
		Faults: measured.Faults, HotKeys: measured.HotKeys, Timeline: measured.Timeline, Settings: run.Settings,
	}
	if run.Ledger {
		r.Ledger = map[string]reports.Finding{}
	}
	for _, f := range findings {
		if name, ledger := strings.CutPrefix(f.Name, "ledger."); !ledger {
			r.Findings[name] = f
		} else if run.Ledger {
			r.Ledger[name] = f
		}
	}
	r.Premises, r.Notes = premises(run, checked, r), notes(run, r)
	expected := maps.Clone(run.Expect)
	if run.Shard != nil {
		maps.DeleteFunc(expected, func(name, _ string) bool { return strings.HasPrefix(name, "throughput.") })
	}
	if len(expected) < len(run.Expect) {
		r.Notes = append(r.Notes, shardThroughput)
	}
	decide(r, expected, Read(r))
	return r
}

// premises are the reasons why a run that shows nothing wrong has still not shown that all is well.
func premises(run *history.Run, checked *check.Result, r *reports.Result) []string {
	broken := slices.Concat(run.Ending.Broken, checked.Broken)
	for _, f := range r.Faults {
		if !f.TookEffect {
			broken = append(broken, fmt.Sprintf("%s at %.1f s did not take effect: %s", f.Do, f.At, f.Evidence))
		}
	}
	switch c := r.Records; {
	case len(broken) > 0:
	case float64(c.Sent) < leastSent*float64(run.Planned):
		broken = append(broken, fmt.Sprintf("too little traffic: %s of %s records were sent, as the producers could not keep up",
			reports.Number(c.Sent), reports.Number(run.Planned)))
	case c.InLog == 0:
		broken = append(broken, "too little traffic: no record reached the log")
	case !checked.Comparable:
		broken = append(broken, "too little traffic: no entity has two records in the log, so there was no order to check")
	}
	return broken
}

func notes(run *history.Run, r *reports.Result) []string {
	notes := append(append([]string{}, run.Notes...), run.Ending.Notes...)
	errs := run.Ending.SendErrors
	for _, text := range slices.SortedFunc(maps.Keys(errs), func(a, b string) int {
		return cmp.Or(cmp.Compare(errs[b], errs[a]), cmp.Compare(a, b))
	}) {
		notes = append(notes, fmt.Sprintf("the producer reported %s: %s", reports.Count(errs[text], "time"), text))
	}
	if t := r.Throughput; t.Produced > 0 && t.Produced < leastSent*t.Requested && r.Records.Aborted == 0 {
		notes = append(notes, fmt.Sprintf("records were produced at %.0f%% of the requested rate", 100*t.Produced/t.Requested))
	}
	return notes
}
