// Package capacity finds the highest rate at which a scenario's expectations hold and lag stays flat.
package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/orderbench/orderbench/internal/measure"
	"github.com/orderbench/orderbench/reports"
)

// What can give way.
const (
	Partition   = "partition"
	Handlers    = "handlers"
	Brokers     = measure.LimitBrokers
	Generator   = measure.LimitGenerator
	Expectation = "expectation" // a threshold broke with nothing overloaded
	Order       = "order"       // a finding, which is no matter of rate
)

const (
	leastShare  = 0.95 // of the requested rate, that must be produced
	maxHalvings = 6
)

// Search says where to look.
type Search struct {
	From, Max float64
	Precision float64 // it ends when the highest rate that held is this near the lowest that did not
}

// Find doubles the rate until something gives way, and then bisects. It returns what it has if try
// fails; a nil result with no error means that the search was interrupted.
func Find(search Search, try func(rate float64) (*reports.Result, error)) (*reports.Capacity, error) {
	c := &reports.Capacity{Format: reports.Format, Steps: []reports.CapacityStep{}}
	var broke reports.CapacityStep // at the lowest rate that did not hold
	var err error
	finished := false
	for rate := math.Round(min(search.From, search.Max)); !finished; {
		var r *reports.Result
		if r, err = try(rate); r == nil || err != nil {
			break
		}
		step := judgeStep(rate, r)
		c.Steps, c.Where = append(c.Steps, step), "Ran on "+r.Where()+", with "+r.Producer.Ran+"."
		if step.Held {
			c.Rate = rate
		} else {
			broke = step
		}
		switch {
		case broke.GaveWay == Order || broke.GaveWay == "" && broke.Rate > 0:
			finished = true
		case broke.Rate == 0:
			finished, rate = rate >= math.Round(search.Max), math.Round(min(2*rate, search.Max))
		case c.Rate == 0:
			finished, rate = len(c.Steps) > maxHalvings || rate < 2, math.Round(rate/2)
		default:
			rate = math.Round(math.Sqrt(c.Rate * broke.Rate))
			finished = broke.Rate <= c.Rate*(1+search.Precision) || rate == c.Rate || rate == broke.Rate
		}
	}

	// Just past the limit the signs are faint, so the mildest step with a clear overload names it.
	slices.SortFunc(c.Steps, func(a, b reports.CapacityStep) int { return cmp.Compare(a.Rate, b.Rate) })
	c.GaveWay, c.Evidence = broke.GaveWay, broke.Why
	if i := slices.IndexFunc(c.Steps, func(s reports.CapacityStep) bool { return s.Clear }); i >= 0 && !broke.Clear && broke.GaveWay != Order && broke.GaveWay != Expectation {
		c.GaveWay, c.Evidence = c.Steps[i].GaveWay, c.Steps[i].Why
	}
	conclude(c, broke, finished)
	return c, err
}

func conclude(c *reports.Capacity, broke reports.CapacityStep, finished bool) {
	at := func(rate float64) string { return reports.Number(int64(rate)) + " records a second" }
	switch {
	case broke.GaveWay == Order:
		c.Verdict, c.Summary = reports.Fail, "Order or delivery broke at "+at(broke.Rate)+": "+broke.Why
	case !finished:
		c.Verdict, c.Summary = reports.Inconclusive, "The search did not finish."
	case broke.Rate == 0:
		c.Verdict, c.Summary = reports.Pass, "Nothing gave way up to the limit of the search, "+at(c.Rate)+"."
	case broke.GaveWay == "":
		c.Verdict, c.Summary = reports.Inconclusive, "The run at "+at(broke.Rate)+" was inconclusive: "+broke.Why
	case c.Rate == 0:
		c.Verdict, c.Summary = reports.Fail, "No rate held, down to "+at(broke.Rate)+"."
	default:
		c.Verdict, c.Summary = reports.Pass, fmt.Sprintf("%s held, and %s did not. %s", at(c.Rate), reports.Number(int64(broke.Rate)), map[string]string{
			Partition: "One partition gave way first.", Handlers: "The handlers gave way first.", Brokers: "The brokers gave way first.",
			Generator:   "The load generator gave way first, so Kafka and the application may take more.",
			Expectation: "A threshold broke before anything was overloaded.",
		}[c.GaveWay])
	}
}

func judgeStep(rate float64, r *reports.Result) reports.CapacityStep {
	s := reports.CapacityStep{
		Rate: rate, Produced: r.Throughput.Produced, Applied: r.Throughput.Applied,
		P50: r.Latency.EndToEnd.P50, P99: r.Latency.EndToEnd.P99, PeakLag: r.Lag.Peak, Trend: r.Lag.Trend,
	}
	short := r.Throughput.Produced < leastShare*rate && r.Records.Aborted == 0
	_, disordered := r.MainFinding()
	cause := r.Lag.Diagnoses[0]
	overloaded := cause.Cause != measure.Healthy && cause.Cause != measure.IdleConsumers
	busiest := 0.0
	for _, m := range r.Members {
		busiest = max(busiest, m.Busy)
	}
	// Just past the limit, lag grows too slowly for a short run to call it a trend; a consumer that never
	// rests gives it away.
	lagging := r.Lag.Trend == "rising" || (busiest > 0.95 && r.Lag.Slope > 0.005*rate)

	switch {
	case disordered:
		s.GaveWay, s.Why = Order, r.Summary
	case r.Verdict == reports.Pass && !short && !lagging:
		s.Held = true
	case lagging && busiest > 0.5:
		s.GaveWay, s.Why, s.Clear = Handlers, cause.Evidence, overloaded
		if cause.Cause == measure.HotPartition {
			s.GaveWay = Partition
		} else if !overloaded {
			s.Why = fmt.Sprintf("Lag rose by %.0f a second, with a consumer in its handler %.0f%% of the time.", r.Lag.Slope, 100*busiest)
		}
	case short:
		s.GaveWay, s.Why, s.Clear = r.Throughput.LimitedBy, r.Throughput.Limit(), true
	case lagging:
		s.GaveWay, s.Clear = Brokers, overloaded
		s.Why = fmt.Sprintf("Lag rose with the handlers at most %.0f%% busy: the time went on fetches and commits.", 100*busiest)
		if r.Throughput.HarnessCPU > measure.Saturated {
			s.GaveWay, s.Why = Generator, fmt.Sprintf("Lag rose with orderbench itself taking %.0f%% of the machine.", 100*r.Throughput.HarnessCPU)
		}
	case r.Verdict == reports.Fail:
		s.GaveWay, s.Why = Expectation, r.Summary
	default:
		s.Why = r.Reasons[0]
	}
	return s
}
