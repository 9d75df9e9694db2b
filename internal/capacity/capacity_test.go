package capacity

import (
	"testing"

	"github.com/orderbench/orderbench/internal/measure"
	"github.com/orderbench/orderbench/reports"
)

func TestTheSearchFindsTheLimitAndNamesIt(t *testing.T) {
	const limit = 3000
	lagging := func(cause string, busy float64) func(*reports.Result) {
		return func(r *reports.Result) {
			r.Lag.Trend, r.Lag.Diagnoses[0].Cause, r.Members = "rising", cause, []measure.Member{{Busy: busy}}
		}
	}
	short := func(by string) func(*reports.Result) {
		return func(r *reports.Result) { r.Throughput.Produced, r.Throughput.LimitedBy = 0, by }
	}
	for i, c := range []struct {
		beyond  func(*reports.Result)
		gaveWay string
		verdict reports.Verdict
	}{
		{lagging(measure.HotPartition, 1), Partition, reports.Pass},
		{lagging(measure.SlowConsumer, 1), Handlers, reports.Pass},
		{lagging(measure.SlowConsumer, 0.1), Brokers, reports.Pass},
		{short(Brokers), Brokers, reports.Pass},
		{short(Generator), Generator, reports.Pass},
		{func(r *reports.Result) { r.Verdict = reports.Fail }, Expectation, reports.Pass},
		{func(r *reports.Result) { r.Verdict, r.Reasons = reports.Inconclusive, []string{"a fault missed"} }, "", reports.Inconclusive},
		{func(r *reports.Result) {
			r.Verdict, r.Findings = reports.Fail, map[string]reports.Finding{"lost": {Name: "lost", Count: 1}}
			r.Expectations = []reports.Expectation{{Metric: "lost", Verdict: reports.Fail}}
		}, Order, reports.Fail},
	} {
		for _, from := range []float64{100, 20_000} {
			got, err := Find(Search{From: from, Max: 1e6, Precision: 0.1}, func(rate float64) (*reports.Result, error) {
				r := &reports.Result{Verdict: reports.Pass}
				r.Throughput.Produced, r.Lag.Diagnoses = rate, []measure.Diagnosis{{Cause: measure.Healthy}}
				if rate > limit {
					c.beyond(r)
				}
				return r, nil
			})
			if err != nil || got.Verdict != c.verdict || got.GaveWay != c.gaveWay || (c.verdict == reports.Pass && (got.Rate > limit || got.Rate < limit/1.1)) {
				t.Errorf("case %d, from %v: %+v, %v", i, from, got, err)
			}
		}
	}
}
