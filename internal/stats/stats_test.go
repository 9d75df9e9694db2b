package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDistributionsMatchCountingEveryCase(t *testing.T) {
	const n, m = 9, 4
	signed, mixed, shuffles := make([]float64, n*(n+1)/2+1), make([]float64, m*(n-m)+1), 0.0
	for subset := range 1 << n {
		sum, members, inversions := 0, 0, 0
		for i := range n {
			if subset>>i&1 == 1 {
				sum, inversions = sum+i+1, inversions+i-members
				members++
			}
		}
		if signed[sum] += 1.0 / (1 << n); members == m {
			mixed[inversions]++
			shuffles++
		}
	}
	for k, got := range signedRankChances(n) {
		if math.Abs(got-signed[k]) > 1e-12 {
			t.Errorf("a signed-rank sum of %d has chance %v, not %v", k, got, signed[k])
		}
	}
	for k, got := range rankSumChances(m, n-m) {
		if math.Abs(got-mixed[k]/shuffles) > 1e-12 {
			t.Errorf("%d inversions have chance %v, not %v", k, got, mixed[k]/shuffles)
		}
	}
}

func TestTooFewSamplesAreNotTested(t *testing.T) {
	if PairsNeeded(0.05) != 6 || PairsNeeded(0.01) != 8 || SamplesNeeded(0.05) != 4 {
		t.Error(PairsNeeded(0.05), PairsNeeded(0.01), SamplesNeeded(0.05))
	}
	if s := Paired([]float64{1, 2, 3, 4, 5}, 0.05); s.Tested || s.Estimate != 3 {
		t.Errorf("%+v", s)
	}
	if s := Paired([]float64{1, 2, 3, 4, 5, 6}, 0.05); !s.Significant() || s.Low != 1 || s.High != 6 {
		t.Errorf("%+v", s)
	}
	if s := Paired(make([]float64, 10), 0.05); s.Significant() {
		t.Errorf("no change at all is significant: %+v", s)
	}
}

func TestIntervalsCoverTheTruthAsOftenAsTheySay(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	const trials, truth = 4000, 0.3
	var missed [2]int
	for range trials {
		var before, after, differences []float64
		for range 10 {
			a, b := rng.ExpFloat64(), rng.ExpFloat64()+truth
			before, after, differences = append(before, a), append(after, b), append(differences, b-a)
		}
		for i, s := range []Shift{Paired(differences, 0.05), Unpaired(before, after, 0.05)} {
			if s.Low > truth || s.High < truth {
				missed[i]++
			}
		}
	}
	for _, n := range missed {
		if rate := float64(n) / trials; rate < 0.03 || rate > 0.06 {
			t.Errorf("95%% intervals missed %.1f%% of the time", 100*rate)
		}
	}
}
