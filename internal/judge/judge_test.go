package judge

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/expect"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/reports"
	"github.com/orderbench/orderbench/workloads"
)

const batchRecords = 500

// save writes a one-partition run in which every record is delivered, in order or wholly shuffled.
func save(tb testing.TB, records, entities int, shuffled bool, change func(*history.Header, *history.Ending)) *history.Saved {
	tb.Helper()
	header := history.Header{Entities: entities, Partitions: 1, Planned: int64(records), Expect: expect.Defaults(true)}
	ending := history.Ending{Flushed: true, Drained: true, Audited: true, Partitions: []history.Bounds{{End: int64(records), Committed: int64(records)}}}
	change(&header, &ending)
	dir := tb.TempDir()
	recorder, err := history.Create(dir, header)
	if err != nil {
		tb.Fatal(err)
	}
	all, stream := make([]history.Record, records), workloads.NewStreams(1, entities, 1, nil)[0]
	for i := range all {
		all[i].Entity, all[i].Seq = stream.Next()
		all[i].Due = history.Micros(i)
	}
	write := func(to *history.Writer, outcome history.Outcome) {
		for i := 0; i < records; i += batchRecords {
			head := history.Head{Outcome: outcome, Lease: 1, Offset: int64(i), At: history.Micros(i + 5000)}
			to.Write(&history.Batch{Head: head, Records: all[i:min(i+batchRecords, records)]})
		}
	}
	if write(&recorder.Sends, history.Acked); shuffled {
		rand.New(rand.NewPCG(1, 0)).Shuffle(records, func(i, j int) { all[i], all[j] = all[j], all[i] })
	}
	write(&recorder.Log, history.Stored)
	write(&recorder.Deliveries, history.Applied)
	recorder.Event(history.Event{Ending: &ending})
	if err := recorder.Close(); err != nil {
		tb.Fatal(err)
	}
	saved, err := history.Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return saved
}

func TestAViolationFailsAndADoubtNeverPasses(t *testing.T) {
	expecting := func(metric, bound string) func(*history.Header, *history.Ending) {
		return func(h *history.Header, _ *history.Ending) { h.Expect[metric] = bound }
	}
	undrained := func(_ *history.Header, e *history.Ending) { e.Drained = false }
	for name, c := range map[string]struct {
		shuffled bool
		change   func(*history.Header, *history.Ending)
		want     reports.Verdict
	}{
		"clean":                         {false, expecting("latency.max", "5ms"), reports.Pass},
		"a threshold broke":             {false, expecting("latency.max", "< 5ms"), reports.Fail},
		"a floor was not reached":       {false, expecting("reordered", "> 0"), reports.Fail},
		"a metric was never measured":   {false, expecting("lag.peak", "100"), reports.Inconclusive},
		"the drain did not finish":      {false, undrained, reports.Inconclusive},
		"a violation was seen even so":  {true, undrained, reports.Fail},
		"the audit did not finish":      {false, func(_ *history.Header, e *history.Ending) { e.Audited = false }, reports.Inconclusive},
		"the producers did not finish":  {false, func(_ *history.Header, e *history.Ending) { e.Flushed = false }, reports.Inconclusive},
		"most of the load was not sent": {false, func(h *history.Header, _ *history.Ending) { h.Planned *= 2 }, reports.Inconclusive},
		"a bound from a later release":  {false, expecting("lost", "about 3"), reports.Inconclusive},
	} {
		saved := save(t, 1000, 10, c.shuffled, c.change)
		if r := Judge(&saved.Run, saved, check.AllEntities); r.Verdict != c.want {
			t.Errorf("%s: %s %v", name, r.Verdict, r.Reasons)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	const records = 5_000_000
	for _, entities := range []int{10_000, 1_000_000} {
		for _, shuffled := range []bool{false, true} {
			b.Run(fmt.Sprintf("entities=%d,shuffled=%t", entities, shuffled), func(b *testing.B) {
				saved := save(b, records, entities, shuffled, func(*history.Header, *history.Ending) {})
				for b.Loop() {
					Judge(&saved.Run, saved, check.AllEntities)
				}
				b.ReportMetric(float64(b.N)*records/b.Elapsed().Seconds(), "records/s")
			})
		}
	}
}
