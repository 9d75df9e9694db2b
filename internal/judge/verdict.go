package judge

import (
	"fmt"
	"strings"

	"github.com/orderbench/orderbench/internal/expect"
	"github.com/orderbench/orderbench/internal/measure"
	"github.com/orderbench/orderbench/reports"
)

// Reading is the value of one metric in a run.
type Reading struct {
	Value    float64
	Measured bool
	Partial  bool // the true value is this or more
}

// Read gives every metric of a result, by name.
func Read(r *reports.Result) map[string]Reading {
	all := map[string]Reading{}
	for _, f := range r.AllFindings() {
		all[f.Name] = Reading{float64(f.Count), true, !f.Judged}
	}
	drained := r.Findings["reordered"].Judged
	for prefix, l := range map[string]measure.Latency{"latency.": r.Latency.EndToEnd, "latency.ack.": r.Latency.Ack} {
		for name, ms := range map[string]float64{"p50": l.P50, "p95": l.P95, "p99": l.P99, "p999": l.P999, "max": l.Max} {
			all[prefix+name] = Reading{ms / 1000, l.Records > 0, !drained}
		}
	}
	all["throughput.produced"] = Reading{Value: r.Throughput.Produced, Measured: r.Records.Sent > 0}
	all["throughput.applied"] = Reading{Value: r.Throughput.Applied, Measured: r.Records.Sent > 0}

	// Lag that could not be read for most of the run may have been anything.
	sampled, patchy := r.Lag.Samples > 0, r.Lag.Missing*4 > r.Lag.Samples*3
	all["lag.peak"] = Reading{float64(r.Lag.Peak), sampled, patchy}
	all["lag.seconds"] = Reading{r.Lag.PeakSeconds, sampled, patchy}
	all["lag.at_load_end"] = Reading{float64(r.Lag.AtLoadEnd), sampled, patchy}
	all["lag.final"] = Reading{Value: float64(r.Lag.Final), Measured: r.Findings["lost"].Judged}

	var recovery Reading
	for _, f := range r.Faults {
		recovery = Reading{max(recovery.Value, f.Recovery), recovery.Measured || f.Recovered, recovery.Partial || !f.Recovered}
	}
	all["recovery"] = recovery
	return all
}

// decide tests the expectations. A violation that was witnessed fails the run whatever else
// happened; a pass needs every expectation judged and every premise to hold.
func decide(r *reports.Result, expected map[string]string, readings map[string]Reading) {
	r.Reasons, r.Expectations = []string{}, []reports.Expectation{}
	var unjudged []string
	for _, m := range expect.Metrics() {
		text, bounded := expected[m.Name]
		if !bounded {
			continue
		}
		bound, err := m.Parse(text)
		reading := readings[m.Name]
		e := reports.Expectation{Metric: m.Name, Expected: text, Shown: "-", Verdict: reports.Pass}
		if reading.Measured {
			e.Value, e.Shown = &reading.Value, m.Format(reading.Value)
		}
		switch {
		case err == nil && bound.IsAny():
		case err != nil || !reading.Measured || (reading.Partial && !bound.Exceeded(reading.Value)):
			e.Verdict, unjudged = reports.Inconclusive, append(unjudged, m.Name)
		case !bound.Holds(reading.Value):
			e.Verdict = reports.Fail
			r.Reasons = append(r.Reasons, fmt.Sprintf("%s: %s, expected %s", m.Name, e.Shown, text))
		}
		r.Expectations = append(r.Expectations, e)
	}
	if len(r.Premises) == 0 && len(unjudged) > 0 {
		r.Premises = []string{"the run did not measure enough to judge " + strings.Join(unjudged, ", ")}
	}

	switch {
	case len(r.Reasons) > 0:
		r.Verdict, r.Summary = reports.Fail, whyFailed(r)
	case len(r.Premises) > 0:
		r.Verdict, r.Summary = reports.Inconclusive, whyInconclusive(r)
	default:
		r.Verdict, r.Summary = reports.Pass, whyPassed(r)
	}
	r.Reasons = append(r.Reasons, r.Premises...)
}

// Withhold takes back a pass, for a reason that came after the history was closed.
func Withhold(r *reports.Result, reason string) {
	if r.Verdict == reports.Pass {
		r.Premises, r.Reasons = []string{reason}, []string{reason}
		r.Verdict, r.Summary = reports.Inconclusive, whyInconclusive(r)
	}
}

func whyInconclusive(r *reports.Result) string {
	first, _, _ := strings.Cut(r.Premises[0], "\n")
	return "No expectation was seen to break, but " + first + "."
}

func whyFailed(r *reports.Result) string {
	if f, ok := r.MainFinding(); ok {
		return f.Sentence() + " (cause: " + f.RankedCauses()[0] + ")."
	}
	summary := "A threshold broke: " + r.Reasons[0]
	if len(r.Lag.Causes) > 0 && r.Lag.Causes[0] != measure.Healthy {
		summary += " (cause of lag: " + r.Lag.Causes[0] + ")"
	}
	return summary + "."
}

func whyPassed(r *reports.Result) string {
	through := ""
	if len(r.Faults) > 0 {
		through = ", through " + reports.Count(len(r.Faults), "fault")
	}
	var allowed []string
	for _, f := range r.AllFindings() {
		if f.Count > 0 {
			allowed = append(allowed, reports.Number(f.Count)+" "+f.Name)
		}
	}
	if allowed == nil && r.Records.Aborted == 0 {
		return fmt.Sprintf("All %s were applied once and in order%s.", reports.Count(r.Records.Sent, "record"), through)
	}
	summary := fmt.Sprintf("Every expectation held for %s%s", reports.Count(r.Records.Sent, "record"), through)
	if allowed != nil {
		summary += " (allowed: " + strings.Join(allowed, ", ") + ")"
	}
	return summary + "."
}
