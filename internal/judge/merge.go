package judge

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/measure"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/reports"
)

// Part is one saved run among those to be merged.
type Part struct {
	Dir    string
	Run    *history.Run
	Result *reports.Result
}

// leastOverlap is the share of their loads that shards must have run together for their rates to add up.
const leastOverlap = 0.8

// Merge makes one result of the shards of a run, of which there must be at least one. Unread says
// why any other directory could not be opened. A part that does not belong adds only its verdict.
func Merge(parts []Part, unread []string) *reports.Result {
	shards, doubts := sortOut(parts)
	first := shards[0].Result
	r := &reports.Result{
		Format: reports.Format, Name: first.Name, Seed: first.Seed, Started: first.Started, Version: first.Version, Cluster: first.Cluster,
		Producer: first.Producer, Consumer: first.Consumer, Settings: first.Settings, Findings: map[string]reports.Finding{},
		Members: []measure.Member{}, Brokers: []measure.Broker{}, Rebalances: []measure.Rebalance{}, HotKeys: []measure.HotKey{},
		Faults: []measure.Fault{}, Notes: append([]string{}, shards[0].Run.Notes...), Premises: slices.Concat(doubts, unread),
	}
	if first.Ledger != nil {
		r.Ledger = map[string]reports.Finding{}
	}
	whole := len(shards) == first.Shard.Count
	var topics []string
	var measured []measure.Part
	for _, s := range shards {
		add(r, s, whole)
		topics = append(topics, s.Result.Topic)
		measured = append(measured, measure.Part{Throughput: s.Result.Throughput, Latency: s.Result.Latency, Lag: s.Result.Lag, Timeline: s.Result.Timeline})
	}
	sum := measure.Sum(measured)
	r.Topic, r.Throughput, r.Latency, r.Lag, r.Timeline = strings.Join(topics, ","), sum.Throughput, sum.Latency, sum.Lag, sum.Timeline

	readings, share := Read(r), overlap(shards)
	if share < leastOverlap {
		r.Notes = append(r.Notes, fmt.Sprintf("by their own clocks the shards ran together for %.0f%% of the load, so the cluster never had the sum of their rates for long", 100*share))
	}
	if !whole || share < leastOverlap {
		delete(readings, "throughput.produced")
		delete(readings, "throughput.applied")
	}
	decide(r, shards[0].Run.Expect, readings)

	for _, p := range parts {
		if p.Result.Verdict.WorseThan(r.Verdict) {
			r.Verdict, r.Summary = p.Result.Verdict, p.Dir+": "+p.Result.Summary
			r.Reasons = append([]string{p.Dir + ": " + p.Result.Reasons[0]}, r.Reasons...)
		}
	}
	return r
}

// sortOut gives one part for each shard that is there, in order, and what is wrong with the set.
func sortOut(parts []Part) (shards []Part, doubts []string) {
	model := parts[slices.IndexFunc(parts, func(p Part) bool { return p.Run.Shard != nil })]
	byIndex := map[int]Part{}
	for _, p := range parts {
		if why := mismatch(model.Run, p.Run); why != "" {
			doubts = append(doubts, fmt.Sprintf("%s does not belong with %s: %s", p.Dir, model.Dir, why))
		} else if twin, doubled := byIndex[p.Run.Shard.Index]; doubled {
			doubts = append(doubts, fmt.Sprintf("shard %d is there twice, as %s and %s", p.Run.Shard.Index, twin.Dir, p.Dir))
		} else {
			byIndex[p.Run.Shard.Index] = p
		}
	}
	for i := range model.Run.Shard.Count {
		if p, ok := byIndex[i]; ok {
			shards = append(shards, p)
		} else {
			doubts = append(doubts, fmt.Sprintf("shard %d/%d is missing", i, model.Run.Shard.Count))
		}
	}
	return shards, doubts
}

func mismatch(model, run *history.Run) string {
	switch {
	case run.Shard == nil:
		return "it is not a shard"
	case run.Shard.Count != model.Shard.Count:
		return fmt.Sprintf("it is one of %d shards, not %d", run.Shard.Count, model.Shard.Count)
	case run.Cluster.ID != model.Cluster.ID:
		return "it ran on another cluster"
	case run.Version != model.Version:
		return "it ran another version of orderbench"
	}
	for _, key := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(model.Settings)), slices.Collect(maps.Keys(run.Settings))))) {
		// Each machine may keep its files in its own place, and log in under its own name.
		if _, name, _ := strings.Cut(key, "."); run.Settings[key] != model.Settings[key] && key != "workload.keys.file" && !props.IsConnection(name) {
			return fmt.Sprintf("its %s is %q, not %q", key, run.Settings[key], model.Settings[key])
		}
	}
	return ""
}

// overlap is the share of the shortest load during which every shard was under load.
func overlap(shards []Part) float64 {
	from, to, shortest := int64(math.MinInt64), int64(math.MaxInt64), int64(math.MaxInt64)
	for _, s := range shards {
		origin, load := s.Run.Started.UnixMicro(), s.Run.Load
		from, to, shortest = max(from, origin+int64(load.Start)), min(to, origin+int64(load.End)), min(shortest, int64(load.End-load.Start))
	}
	return float64(max(to-from, 0)) / float64(max(shortest, 1))
}

func add(r *reports.Result, p Part, whole bool) {
	s, c := p.Result, &r.Records
	name := fmt.Sprint("shard ", s.Shard.Index)
	c.Sent, c.Acked, c.Failed, c.Unknown = c.Sent+s.Records.Sent, c.Acked+s.Records.Acked, c.Failed+s.Records.Failed, c.Unknown+s.Records.Unknown
	c.Aborted, c.InLog, c.Replayed, c.Applied = c.Aborted+s.Records.Aborted, c.InLog+s.Records.InLog, c.Replayed+s.Records.Replayed, c.Applied+s.Records.Applied
	addFindings(r.Findings, s.Findings, whole)
	addFindings(r.Ledger, s.Ledger, whole)
	for _, partition := range s.Partitions {
		partition.Shard = &s.Shard.Index
		r.Partitions = append(r.Partitions, partition)
	}
	for _, f := range s.Faults {
		f.Target = name + ", " + f.Target
		r.Faults = append(r.Faults, f)
	}
	for _, premise := range s.Premises {
		r.Premises = append(r.Premises, name+": "+premise)
	}
	for _, note := range s.Notes[len(p.Run.Notes):] {
		if note != shardThroughput {
			r.Notes = append(r.Notes, name+": "+note)
		}
	}
	r.Shards = append(r.Shards, reports.Shard{
		Index: s.Shard.Index, Dir: p.Dir, Topic: s.Topic, Verdict: s.Verdict, Sent: s.Records.Sent,
		Produced: s.Throughput.Produced, P99: s.Latency.EndToEnd.P99, PeakLag: s.Lag.Peak,
	})
}

func addFindings(sums, more map[string]reports.Finding, whole bool) {
	for name, f := range more {
		sum, begun := sums[name]
		if !begun {
			sum = reports.Finding{Name: f.Name, Causes: map[string]int64{}, Judged: whole}
		}
		sum.Count, sum.Entities, sum.Judged = sum.Count+f.Count, sum.Entities+f.Entities, sum.Judged && f.Judged
		for cause, n := range f.Causes {
			sum.Causes[cause] += n
		}
		for _, e := range f.Examples {
			if !slices.ContainsFunc(sum.Examples, func(known reports.Example) bool { return known.Cause == e.Cause }) {
				sum.Examples = append(sum.Examples, e)
			}
		}
		slices.SortStableFunc(sum.Examples, func(a, b reports.Example) int { return cmp.Compare(sum.Causes[b.Cause], sum.Causes[a.Cause]) })
		sums[name] = sum
	}
}
