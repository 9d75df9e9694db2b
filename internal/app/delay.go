package app

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

// Delay is how long a handler takes: a fixed time or a distribution. The zero value takes no time.
type Delay struct {
	Shape string // "" for a fixed time, or uniform, exp or lognormal
	A, B  time.Duration
}

var delaySyntax = regexp.MustCompile(`^(?:(uniform|lognormal)\((.+),(.+)\)|(exp)\((.+)\))$`)

// maxDelay keeps sums of delays far from overflow.
const maxDelay = time.Hour

// ParseDelay reads 200us, uniform(low, high), exp(mean) or lognormal(median, p99).
func ParseDelay(text string) (Delay, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	shape, a, b := "", text, text
	if m := delaySyntax.FindStringSubmatch(text); m != nil {
		shape, a, b = m[1]+m[4], m[2]+m[5], m[3]+m[5]
	}
	first, err1 := time.ParseDuration(a)
	second, err2 := time.ParseDuration(b)
	switch {
	case err1 != nil || err2 != nil:
		return Delay{}, errors.New("use a time such as 200us, or uniform(1ms, 5ms), exp(2ms) or lognormal(1ms, 20ms)")
	case first < 0 || second > maxDelay:
		return Delay{}, errors.New("times must be from 0 to 1h")
	case second < first || (shape == "lognormal" && first == 0):
		return Delay{}, errors.New("the second time must be at least the first, and a median must be above 0")
	}
	return Delay{shape, first, second}, nil
}

func (d Delay) String() string {
	text := d.A.String()
	switch d.Shape {
	case "exp":
		text = fmt.Sprintf("exp(%v)", d.A)
	case "uniform", "lognormal":
		text = fmt.Sprintf("%s(%v, %v)", d.Shape, d.A, d.B)
	}
	return strings.ReplaceAll(text, "µ", "u")
}

// Draw picks the time for one record.
func (d Delay) Draw(rng *rand.Rand) time.Duration {
	const z99 = 2.3263 // the standard normal's 99th percentile
	a, b := float64(d.A), float64(d.B)
	switch d.Shape {
	case "uniform":
		a += rng.Float64() * (b - a)
	case "exp":
		a *= rng.ExpFloat64()
	case "lognormal":
		a *= math.Exp(rng.NormFloat64() * math.Log(b/a) / z99)
	}
	return time.Duration(min(a, float64(maxDelay)))
}
