package workloads

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxRate is the highest rate that can be asked for, in records a second.
const MaxRate = 100_000_000

// Rate is how fast records fall due over a load. The zero value is as fast as they can be sent.
type Rate struct {
	Shape   string    // "" for a steady rate, or burst, ramp or steps
	Levels  []float64 // records a second
	At, For time.Duration
}

// Steady is a rate that never changes.
func Steady(perSecond float64) Rate { return Rate{Levels: []float64{perSecond}} }

// IsMax reports whether the load is unpaced.
func (r Rate) IsMax() bool { return len(r.Levels) == 0 }

var (
	shapeSyntax = regexp.MustCompile(`^(burst|ramp|steps)\((.*)\)$`)
	levelSyntax = regexp.MustCompile(`^\d[\d_]*(\.\d+)?(e\d+)?$`)
)

// ParseRate reads 5000, max, burst(base, peak, at, for), ramp(from, to) or steps(first, second, ...).
func ParseRate(text string) (Rate, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if text == "max" {
		return Rate{}, nil
	}
	r, args := Rate{}, []string{text}
	if m := shapeSyntax.FindStringSubmatch(text); m != nil {
		r.Shape, args = m[1], strings.Split(m[2], ",")
	}
	switch {
	case r.Shape == "burst":
		var err1, err2 error
		if len(args) == 4 {
			r.At, err1 = time.ParseDuration(args[2])
			r.For, err2 = time.ParseDuration(args[3])
		}
		if err1 != nil || err2 != nil || r.At < 0 || r.For <= 0 || max(r.At, r.For) > 1000*time.Hour {
			return Rate{}, errors.New("write burst(base rate, peak rate, when, how long), as in burst(2000, 20000, 5s, 2s)")
		}
		args = args[:2]
	case r.Shape == "ramp" && len(args) != 2:
		return Rate{}, errors.New("write ramp(first rate, last rate), as in ramp(1000, 9000)")
	case len(args) > 100:
		return Rate{}, errors.New("use at most 100 steps")
	}
	for _, arg := range args {
		arg = strings.TrimSuffix(arg, "/s")
		level, err := strconv.ParseFloat(strings.ReplaceAll(arg, "_", ""), 64)
		if err != nil || !levelSyntax.MatchString(arg) || level < 0.01 || level > MaxRate {
			return Rate{}, fmt.Errorf("use records a second in plain digits, above 0 and up to %d; "+
				"or max, burst(2000, 20000, 5s, 2s), ramp(1000, 9000) or steps(1000, 3000, 5000)", MaxRate)
		}
		r.Levels = append(r.Levels, level)
	}
	return r, nil
}

func (r Rate) String() string {
	var args []string
	for _, level := range r.Levels {
		args = append(args, strconv.FormatFloat(level, 'f', -1, 64))
	}
	switch {
	case r.IsMax():
		return "max"
	case r.Shape == "":
		return args[0]
	case r.Shape == "burst":
		args = append(args, r.At.String(), r.For.String())
	}
	return r.Shape + "(" + strings.Join(args, ", ") + ")"
}

// Pace is an open-loop schedule: when each record is due, whatever became of those before it.
type Pace []stretch

// stretch is a span over which the rate changes evenly. The last one is steady and has no end.
type stretch struct {
	start, before float64 // in seconds, and the records due by then
	rate, slope   float64
}

func (s stretch) dueBy(t float64) float64 {
	t -= s.start
	return s.before + t*(s.rate+t*s.slope/2)
}

// Pace lays a rate that is not max over a load of the given length, with a backlog that is all due at once.
func (r Rate) Pace(length time.Duration, backlog int64) Pace {
	pace := Pace{{before: float64(backlog), rate: r.Levels[0]}}
	then := func(at, rate float64) {
		pace = append(pace, stretch{start: at, before: pace[len(pace)-1].dueBy(at), rate: rate})
	}
	switch seconds := length.Seconds(); r.Shape {
	case "burst":
		then(r.At.Seconds(), r.Levels[1])
		then((r.At + r.For).Seconds(), r.Levels[0])
	case "ramp":
		pace[0].slope = (r.Levels[1] - r.Levels[0]) / max(seconds, 1e-3)
		then(seconds, r.Levels[1])
	case "steps":
		for i, level := range r.Levels[1:] {
			then(seconds*float64(i+1)/float64(len(r.Levels)), level)
		}
	}
	return pace
}

// Due is when the record that has n before it should be sent.
func (p Pace) Due(n float64) time.Duration {
	s := &p[0]
	for i := 1; i < len(p) && p[i].before <= n; i++ {
		s = &p[i]
	}
	n = max(n-s.before, 0)
	t := n / s.rate
	if s.slope != 0 {
		t = 2 * n / (s.rate + math.Sqrt(max(s.rate*s.rate+2*s.slope*n, 0)))
	}
	return time.Duration(min(s.start+t, 9e9) * float64(time.Second))
}

// Count is how many records fall due within d.
func (p Pace) Count(d time.Duration) int64 {
	s := p[0]
	for _, later := range p[1:] {
		if later.start <= d.Seconds() {
			s = later
		}
	}
	return int64(s.dueBy(d.Seconds()) + 0.5)
}
