package reports

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// Capacity is the result of a search for the highest rate that holds.
type Capacity struct {
	Format   int            `json:"format"`
	Verdict  Verdict        `json:"verdict"`
	Summary  string         `json:"summary"`
	Rate     float64        `json:"rate_per_s"` // the highest that held; 0 if none did
	GaveWay  string         `json:"gave_way"`
	Evidence string         `json:"evidence"`
	Where    string         `json:"where"`
	Steps    []CapacityStep `json:"steps"` // by rate
}

// CapacityStep is one run of a search. Latencies are end to end.
type CapacityStep struct {
	Rate     float64 `json:"rate_per_s"`
	Produced float64 `json:"produced_per_s"`
	Applied  float64 `json:"applied_per_s"`
	P50      float64 `json:"p50_ms"`
	P99      float64 `json:"p99_ms"`
	PeakLag  int64   `json:"peak_lag"`
	Trend    string  `json:"trend"`
	Held     bool    `json:"held"`
	GaveWay  string  `json:"gave_way,omitempty"`
	Why      string  `json:"why,omitempty"`
	Clear    bool    `json:"-"` // the overload was plain enough to diagnose
}

// WriteJSON writes the search for programs.
func (c *Capacity) WriteJSON(w io.Writer) error { return writeJSON(w, c) }

// Document is the curve of latency against rate.
func (c *Capacity) Document() *Document {
	d := &Document{Verdict: c.Verdict, Headline: c.Summary}
	table := newTable(">Rate", ">Produced", ">Applied", ">p50 ms", ">p99 ms", "p99, log scale", ">Peak lag", "Held")
	for _, s := range c.Steps {
		held := map[bool]string{true: "yes", false: "no"}[s.Held]
		table.add(figure(s.Rate), figure(s.Produced), figure(s.Applied), figure(s.P50), figure(s.P99),
			strings.Repeat("#", 1+int(4*math.Log10(max(s.P99, 1)))), Number(s.PeakLag), held)
	}
	b := Block{Title: "Rate against end-to-end latency", Table: table, Charts: []Chart{curveChart(c.Steps)}}
	if c.Evidence != "" && !strings.Contains(c.Summary, c.Evidence) {
		b.Text = []string{"What gave way: " + c.Evidence}
	}
	if c.Where != "" {
		b.Text = append(b.Text, c.Where)
	}
	d.add(b)
	return d
}

// Cases has the verdict alone: steps that did not hold are the search's method, not failures.
func (c *Capacity) Cases() []Case {
	return []Case{{Class: "capacity", Name: "verdict", Verdict: c.Verdict, Message: c.Summary}}
}

// Rows has one for each step.
func (c *Capacity) Rows() *Table {
	t := newTable("rate_per_s", "produced_per_s", "applied_per_s", "p50_ms", "p99_ms", "peak_lag", "trend", "held", "gave_way")
	for _, s := range c.Steps {
		t.add(exact(s.Rate), exact(s.Produced), exact(s.Applied), exact(s.P50), exact(s.P99), fmt.Sprint(s.PeakLag), s.Trend, fmt.Sprint(s.Held), s.GaveWay)
	}
	return t
}
