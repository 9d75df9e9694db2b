// Package stats has exact rank tests, given as intervals: a difference is significant exactly when
// its interval leaves out zero. They assume nothing about the shape of the noise.
package stats

import "slices"

// Shift is an estimated difference, with an interval if there were enough samples for one.
type Shift struct {
	Estimate  float64
	Low, High float64
	Tested    bool
}

// Significant reports whether the interval leaves out zero.
func (s Shift) Significant() bool { return s.Tested && (s.Low > 0 || s.High < 0) }

// Paired is the Wilcoxon signed-rank test of paired differences, two-sided at level alpha, with the
// Hodges-Lehmann estimate. Ties make it conservative.
func Paired(differences []float64, alpha float64) Shift {
	var averages []float64
	for i, a := range differences {
		for _, b := range differences[i:] {
			averages = append(averages, (a+b)/2)
		}
	}
	return shift(averages, signedRankChances(len(differences)), alpha)
}

// Unpaired is the Mann-Whitney test of after against before, likewise.
func Unpaired(before, after []float64, alpha float64) Shift {
	var differences []float64
	for _, a := range before {
		for _, b := range after {
			differences = append(differences, b-a)
		}
	}
	return shift(differences, rankSumChances(len(before), len(after)), alpha)
}

// PairsNeeded is the fewest pairs with which Paired can reject at level alpha.
func PairsNeeded(alpha float64) int { return needed(alpha, signedRankChances) }

// SamplesNeeded is the fewest samples on each side with which Unpaired can reject at level alpha.
func SamplesNeeded(alpha float64) int {
	return needed(alpha, func(n int) []float64 { return rankSumChances(n, n) })
}

func needed(alpha float64, chances func(n int) []float64) int {
	n := 1
	for 2*chances(n)[0] > alpha {
		n++
	}
	return n
}

// shift trims from each end of the candidates as many as chance could put on the wrong side of the
// true shift, where chances[k] is the probability that exactly k are.
func shift(candidates, chances []float64, alpha float64) Shift {
	if len(candidates) == 0 {
		return Shift{}
	}
	s := Shift{Estimate: Median(candidates)}
	slices.Sort(candidates)
	for k, tail := 0, chances[0]; 2*tail <= alpha; k++ {
		s.Low, s.High, s.Tested = candidates[k], candidates[len(candidates)-1-k], true
		tail += chances[k+1]
	}
	return s
}

// signedRankChances is the distribution of the sum of a random subset of 1 to n.
func signedRankChances(n int) []float64 {
	chances := make([]float64, n*(n+1)/2+1)
	chances[0] = 1
	for rank := 1; rank <= n; rank++ {
		for sum := len(chances) - 1; sum >= 0; sum-- {
			if chances[sum] /= 2; sum >= rank {
				chances[sum] += chances[sum-rank] / 2
			}
		}
	}
	return chances
}

// rankSumChances is the distribution of how many of the n*m pairs are out of order when n things are
// shuffled among m others: the coefficients of a Gaussian binomial, built one factor at a time.
func rankSumChances(n, m int) []float64 {
	chances := make([]float64, n*m+1)
	chances[0] = 1
	for i := 1; i <= n; i++ {
		for u := len(chances) - 1; u >= m+i; u-- {
			chances[u] -= chances[u-m-i]
		}
		for u := i; u < len(chances); u++ {
			chances[u] += chances[u-i]
		}
		for u := range chances {
			chances[u] *= float64(i) / float64(m+i)
		}
	}
	return chances
}

// Median is the middle of one value or more.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
