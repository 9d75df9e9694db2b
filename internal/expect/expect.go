// Package expect names the metrics that a scenario can bound, and reads and tests those bounds.
package expect

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/check"
)

// Unit is what a metric is measured in.
type Unit int

// The units.
const (
	Count   Unit = iota
	Seconds      // written as a duration, such as 250ms
	PerSecond
)

// Metric is something that a run measures.
type Metric struct {
	Name string
	Unit Unit
}

// Metrics lists them all, findings first.
func Metrics() (all []Metric) {
	for n := range check.Names {
		all = append(all, Metric{n.String(), Count})
	}
	for _, prefix := range []string{"latency.", "latency.ack."} {
		for _, quantile := range []string{"p50", "p95", "p99", "p999", "max"} {
			all = append(all, Metric{prefix + quantile, Seconds})
		}
	}
	return append(all, Metric{"throughput.produced", PerSecond}, Metric{"throughput.applied", PerSecond},
		Metric{"lag.peak", Count}, Metric{"lag.at_load_end", Count}, Metric{"lag.final", Count}, Metric{"lag.seconds", Seconds},
		Metric{"recovery", Seconds})
}

// Defaults are the expectations that hold unless a scenario replaces them.
func Defaults(idempotent bool) map[string]string {
	defaults := map[string]string{}
	for n := range check.WrongState + 1 {
		defaults[n.String()] = "0"
		if n == check.Redelivered || n == check.Superseded || (n == check.Duplicated && !idempotent) {
			defaults[n.String()] = Any
		}
	}
	return defaults
}

// Any is the expectation that every value meets.
const Any = "any"

// Bound is a test of one metric.
type Bound struct {
	op    string // "" for Any
	limit float64
}

var boundSyntax = regexp.MustCompile(`^(<=|>=|<|>|==|=)?(.+?)(/s)?$`)

// Parse reads any, a comparison such as "< 2s", or a bare value, which is a ceiling, or for
// throughput a floor.
func (m Metric) Parse(text string) (Bound, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if text == Any {
		return Bound{}, nil
	}
	example := [...]string{`0, "< 100"`, `"< 2s", "<= 250ms"`, `">= 5000"`}[m.Unit]
	bad := errors.New("use " + example + " or any")
	parts := boundSyntax.FindStringSubmatch(text)
	if parts == nil || (parts[3] != "" && m.Unit != PerSecond) {
		return Bound{}, bad
	}
	b := Bound{op: parts[1]}
	if b.op == "" {
		b.op = [...]string{"<=", "<=", ">="}[m.Unit]
	}
	var err error
	if m.Unit == Seconds {
		var d time.Duration
		d, err = time.ParseDuration(parts[2])
		b.limit = d.Seconds()
	} else {
		b.limit, err = strconv.ParseFloat(strings.ReplaceAll(parts[2], "_", ""), 64)
	}
	if err != nil || !(b.limit >= 0) || math.IsInf(b.limit, 0) {
		return Bound{}, bad
	}
	if b.op == "<" && b.limit == 0 {
		return Bound{}, errors.New("nothing is below 0, so this could never hold")
	}
	return b, nil
}

// IsAny reports whether the bound tests nothing.
func (b Bound) IsAny() bool { return b.op == "" }

// Holds tests a value.
func (b Bound) Holds(v float64) bool {
	switch b.op {
	case "<":
		return v < b.limit
	case "<=":
		return v <= b.limit
	case ">":
		return v > b.limit
	case ">=":
		return v >= b.limit
	}
	return b.IsAny() || v == b.limit
}

// Exceeded reports whether v breaks the bound and every higher value would too, so that a count
// which may be incomplete is enough to show it.
func (b Bound) Exceeded(v float64) bool { return !b.Holds(v) && v >= b.limit && b.op != ">" }

// Format writes a value of the metric for a sentence.
func (m Metric) Format(v float64) string {
	switch m.Unit {
	case Seconds:
		return strings.ReplaceAll(time.Duration(v*float64(time.Second)).Round(10*time.Microsecond).String(), "µ", "u")
	case PerSecond:
		return fmt.Sprintf("%.1f/s", v)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
