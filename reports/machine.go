package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/orderbench/orderbench/internal/measure"
)

// Cases has one for each expectation, and one for the premises.
func (r *Result) Cases() (cases []Case) {
	class := cmp.Or(r.Name, "defaults")
	for _, e := range r.Expectations {
		c := Case{Class: class, Name: e.Metric, Verdict: e.Verdict, Message: fmt.Sprintf("%s: %s, expected %s", e.Metric, e.Shown, e.Expected)}
		if examples := r.Findings[e.Metric].Examples; len(examples) > 0 {
			story := examples[0].story(e.Metric)
			c.Detail = append([]string{story.Title}, story.Text...)
		}
		cases = append(cases, c)
	}
	premises := Case{Class: class, Name: "premises", Verdict: Pass, Message: strings.Join(r.setting(), " "), Detail: r.Premises}
	if len(r.Premises) > 0 {
		premises.Verdict, premises.Message = Inconclusive, r.Premises[0]
	}
	return append(cases, premises)
}

// Rows is one row, whose columns are the same for every run, so that runs can be stacked.
func (r *Result) Rows() *Table {
	t := &Table{Rows: make([][]string, 1)}
	put := func(name, value string) { t.Header, t.Rows[0] = append(t.Header, name), append(t.Rows[0], value) }
	count := func(name string, n int64) { put(name, fmt.Sprint(n)) }
	put("name", r.Name)
	put("verdict", string(r.Verdict))
	put("seed", fmt.Sprint(r.Seed))
	put("cluster", r.Where())
	put("producer", r.Producer.Ran)
	c := r.Records
	for i, n := range []int64{c.Sent, c.Acked, c.Failed, c.Unknown, c.InLog, c.Applied} {
		count([]string{"sent", "acked", "failed", "unknown", "in_log", "applied"}[i], n)
	}
	for _, f := range r.AllFindings()[:len(r.Findings)] {
		count(f.Name, f.Count)
	}
	put("produced_per_s", exact(r.Throughput.Produced))
	put("applied_per_s", exact(r.Throughput.Applied))
	for i, l := range []measure.Latency{r.Latency.Ack, r.Latency.EndToEnd} {
		prefix := []string{"ack", "end_to_end"}[i]
		put(prefix+"_p50_ms", exact(l.P50))
		put(prefix+"_p99_ms", exact(l.P99))
		put(prefix+"_max_ms", exact(l.Max))
	}
	count("peak_lag", r.Lag.Peak)
	count("final_lag", r.Lag.Final)
	put("lag_causes", strings.Join(r.Lag.Causes, " "))
	put("reasons", strings.Join(r.Reasons, "; "))
	return t
}
