// Package workloads makes seeded load: which entity sends next, when, and with what key and payload.
// It touches no network, and the same seed always gives the same records.
package workloads

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Skew says how traffic spreads over entities. Entity 0 is the busiest. The zero value is uniform.
type Skew struct {
	Zipf        float64 // the exponent: entity i has weight 1/(i+1)^Zipf
	HotEntities float64 // percent of entities that are hot
	HotTraffic  float64 // percent of traffic that they send
}

var (
	zipfSyntax = regexp.MustCompile(`^zipf\(([^()]*)\)$`)
	hotSyntax  = regexp.MustCompile(`^hot\(([^()]*)%,([^()]*)%\)$`)
)

// ParseSkew reads uniform, zipf(s) or hot(a%, b%).
func ParseSkew(text string) (Skew, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	within := func(number string, limit float64) (float64, bool) {
		v, err := strconv.ParseFloat(number, 64)
		return v, err == nil && v > 0 && v < limit
	}
	if m := zipfSyntax.FindStringSubmatch(text); m != nil {
		if s, ok := within(m[1], math.Inf(1)); ok {
			return Skew{Zipf: s}, nil
		}
		return Skew{}, errors.New("the exponent must be a number above 0, as in zipf(1.1)")
	}
	if m := hotSyntax.FindStringSubmatch(text); m != nil {
		entities, ok1 := within(m[1], 100)
		traffic, ok2 := within(m[2], 100)
		if ok1 && ok2 {
			return Skew{HotEntities: entities, HotTraffic: traffic}, nil
		}
		return Skew{}, errors.New("both shares must be above 0% and below 100%, as in hot(1%, 50%)")
	}
	if text != "uniform" {
		return Skew{}, errors.New("use uniform, zipf(1.1) or hot(1%, 50%)")
	}
	return Skew{}, nil
}

func (s Skew) String() string {
	switch {
	case s.Zipf > 0:
		return fmt.Sprintf("zipf(%v)", s.Zipf)
	case s.HotEntities > 0:
		return fmt.Sprintf("hot(%v%%, %v%%)", s.HotEntities, s.HotTraffic)
	}
	return "uniform"
}

// Weights gives the relative traffic of each of n entities, or is nil if they all have the same.
func (s Skew) Weights(n int) func(entity int) float64 {
	switch {
	case s.Zipf > 0:
		return func(entity int) float64 { return math.Exp(-s.Zipf * math.Log(float64(entity+1))) }
	case s.HotEntities > 0 && n > 1:
		hot := min(max(1, int(math.Round(float64(n)*s.HotEntities/100))), n-1)
		return func(entity int) float64 {
			if entity < hot {
				return s.HotTraffic / float64(hot)
			}
			return (100 - s.HotTraffic) / float64(n-hot)
		}
	}
	return nil
}
