package compare

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// result is a passing run, at a speed relative to 1.
func result(speed float64) *reports.Result {
	r := &reports.Result{Verdict: reports.Pass, Findings: map[string]reports.Finding{"reordered": {Name: "reordered", Judged: true}}}
	r.Records.Sent, r.Throughput.Produced, r.Throughput.Applied = 1, 1000*speed, 1000*speed
	r.Latency.EndToEnd.Records, r.Latency.EndToEnd.P50, r.Latency.EndToEnd.P99 = 1, 10/speed, 50/speed
	r.Lag.Samples, r.Lag.Peak = 1, int64(1000/speed)
	return r
}

// simulate compares two arms on a machine with noise, and a drift of 5% from the first run to the last.
func simulate(t *testing.T, seed uint64, rules Rules, noise float64, second func(speed float64) *reports.Result) *reports.Comparison {
	rng, runs := rand.New(rand.NewPCG(seed, 0)), 0.0
	arms, err := Rounds(t.Context(), []string{"old", "new"}, rules.Rounds, rng, func(arm, _ int) (*reports.Result, error) {
		runs++
		speed := math.Exp(noise*rng.NormFloat64() - 0.05*runs/float64(2*rules.Rounds))
		return []func(float64) *reports.Result{result, second}[arm](speed), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return Judge(arms, rules)
}

func times(factor float64) func(float64) *reports.Result {
	return func(speed float64) *reports.Result { return result(speed * factor) }
}

func TestNoiseAndDriftAreNotRegressionsAndASlowdownIs(t *testing.T) {
	var alarms, caught int
	for seed := range uint64(400) {
		if simulate(t, seed, Rules{Rounds: 10}, 0.03, result).Verdict != reports.Pass { // with no margin to hide behind
			alarms++
		}
		if c := simulate(t, seed, Rules{Rounds: 10, Margin: DefaultMargin}, 0.03, times(1/1.2)); c.Verdict == reports.Fail && c.Winner == "old" {
			caught++
		}
	}
	if alarms > 10 || caught < 396 {
		t.Errorf("%d false alarms, and %d slowdowns caught, in 400", alarms, caught)
	}
}

func TestVerdicts(t *testing.T) {
	usual := Rules{Rounds: 10, Margin: DefaultMargin}
	explicit := Rules{Rounds: 10, Margin: DefaultMargin, Explicit: true}
	lossy := func(speed float64) *reports.Result {
		r := result(2 * speed)
		r.Findings["lost"] = reports.Finding{Name: "lost", Count: 1}
		return r
	}
	unsure := func(speed float64) *reports.Result {
		r := result(speed)
		r.Verdict, r.Reasons = reports.Inconclusive, []string{"a fault missed"}
		return r
	}
	for name, c := range map[string]struct {
		rules  Rules
		noise  float64
		second func(float64) *reports.Result
		want   string
	}{
		"no change":                  {usual, 0.03, result, "pass, , no detectable difference"},
		"faster":                     {usual, 0.03, times(1.5), "pass, new, better"},
		"a real change, but small":   {usual, 0.001, times(0.97), "pass, , within the margin"},
		"too noisy for the margin":   {explicit, 0.3, result, "inconclusive, , too wide to tell"},
		"quiet enough for it":        {explicit, 0.005, result, "pass, , no detectable difference"},
		"too few rounds":             {Rules{Rounds: 7}, 0.03, times(0.5), "pass, , not judged"},
		"too few, with a margin":     {Rules{Rounds: 7, Explicit: true}, 0.03, result, "inconclusive, , not judged"},
		"faster by losing records":   {usual, 0.03, lossy, "fail, old, better"},
		"slower on an ungated one":   {Rules{Rounds: 10, Gate: []string{"rebalances"}}, 0.03, times(0.5), "pass, , worse"},
		"gated and never measured":   {Rules{Rounds: 10, Gate: []string{"recovery"}}, 0.03, result, "inconclusive, , no detectable difference"},
		"an arm's premise is broken": {usual, 0.03, unsure, "inconclusive, , no detectable difference"},
	} {
		got := simulate(t, 1, c.rules, c.noise, c.second)
		if text := string(got.Verdict) + ", " + got.Winner + ", " + string(got.Arms[1].Changes[1].Call); text != c.want {
			t.Errorf("%s: %s (%s)", name, text, got.Summary)
		}
	}
}

func TestVaryMakesAGrid(t *testing.T) {
	arms, err := Plan(scenario.Input{}, nil, []string{"workload.skew=uniform, hot(1%, 50%)", "image=a,b"})
	if err != nil || len(arms) != 4 || arms[3].Name != "workload.skew=hot(1%, 50%) image=b" || arms[3].Image != "b" || arms[3].Scenario.Workload.Skew.HotTraffic != 50 {
		t.Fatalf("%+v, %v", arms, err)
	}
	if _, err := Plan(scenario.Input{}, nil, []string{"producer.acks=1,2,3"}); err == nil || !strings.Contains(err.Error(), "2 problems") {
		t.Errorf("%v", err)
	}
}
