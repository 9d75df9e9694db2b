// Package compare sets configurations side by side: it runs them in paired rounds, and says which
// differences are real.
package compare

import (
	"math"
	"slices"

	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/stats"
	"github.com/orderbench/orderbench/reports"
)

// Alpha is the chance, over all gated metrics and arms together, of calling any change that is not one.
const Alpha = 0.05

// Metric is a measure of speed.
type Metric struct {
	Name   string
	Unit   string
	Higher bool    // higher is better
	Gated  bool    // by default
	offset float64 // added before ratios are taken, so that they are finite, and tiny values count for little
}

// Metrics lists them in the order of reports.
func Metrics() []Metric {
	return []Metric{
		{"throughput.produced", "/s", true, true, 0.1},
		{"throughput.applied", "/s", true, true, 0.1},
		{"latency.ack.p99", "ms", false, false, 0.1},
		{"latency.p50", "ms", false, true, 0.1},
		{"latency.p99", "ms", false, true, 0.1},
		{"lag.peak", "", false, true, 10},
		{"rebalances", "", false, false, 1},
		{"rebalances.stopped", "s", false, false, 0.01},
		{"recovery", "s", false, true, 0.01},
	}
}

// Speeds are the metrics that a run measured in full, by name.
func Speeds(r *reports.Result) map[string]float64 {
	speeds := map[string]float64{"rebalances": float64(len(r.Rebalances)), "rebalances.stopped": 0}
	for _, e := range r.Rebalances {
		speeds["rebalances.stopped"] += e.Stopped
	}
	readings := judge.Read(r)
	for _, m := range Metrics() {
		if reading := readings[m.Name]; reading.Measured && !reading.Partial {
			if speeds[m.Name] = reading.Value; m.Unit == "ms" {
				speeds[m.Name] = math.Round(reading.Value*1e6) / 1e3
			}
		}
	}
	return speeds
}

// Logs are a metric's values on the scale on which changes are compared, where a ratio is a difference.
func (m Metric) Logs(values []float64) []float64 {
	logs := slices.Clone(values)
	for i, v := range values {
		logs[i] = math.Log(v + m.offset)
	}
	return logs
}

// Change turns a shift in logs into a relative change, and calls it. It is worse or better only if it
// is both significant and beyond the margin.
func (m Metric) Change(s stats.Shift, margin float64) reports.Change {
	c := reports.Change{Metric: m.Name, Estimate: math.Expm1(s.Estimate), Call: reports.NotJudged}
	if !s.Tested {
		return c
	}
	c.Interval, c.Detectable = []float64{math.Expm1(s.Low), math.Expm1(s.High)}, math.Expm1((s.High-s.Low)/2)
	switch {
	case !s.Significant():
		c.Call = reports.NoDifference
	case math.Abs(c.Estimate) <= margin:
		c.Call = reports.WithinMargin
	case m.Harm(c.Estimate) > 0:
		c.Call = reports.Worse
	default:
		c.Call = reports.Better
	}
	return c
}

// Harm is a relative change with its sign set so that positive is worse.
func (m Metric) Harm(change float64) float64 {
	if m.Higher {
		return -change
	}
	return change
}
