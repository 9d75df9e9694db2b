package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/orderbench/orderbench/internal/stats"
)

// Suite is the result of many scenarios. A later suite can take it as its baseline.
type Suite struct {
	Format      int               `json:"format"`
	Verdict     Verdict           `json:"verdict"`
	Reasons     []string          `json:"reasons"`
	Summary     string            `json:"summary"`
	Environment map[string]string `json:"environment"`
	Entries     []SuiteEntry      `json:"entries"`
	Notes       []string          `json:"notes"`
}

// SuiteEntry is all the runs of one scenario. It passes if each did what it must, which may be to fail.
type SuiteEntry struct {
	Name     string               `json:"name"`
	MustFail bool                 `json:"must_fail"`
	Verdict  Verdict              `json:"verdict"`
	Summary  string               `json:"summary"`
	Producer string               `json:"producer"`
	Runs     int                  `json:"runs"`
	Seconds  float64              `json:"seconds"`
	Findings map[string]int64     `json:"findings"`
	Samples  map[string][]float64 `json:"samples"`
	Settings map[string]string    `json:"settings"`
	Baseline string               `json:"baseline,omitempty"` // what changed, in words
	Changes  []Change             `json:"changes,omitempty"`
}

// WriteJSON writes the suite for programs.
func (s *Suite) WriteJSON(w io.Writer) error { return writeJSON(w, s) }

func (e SuiteEntry) median(metric string, format func(float64) string) string {
	if len(e.Samples[metric]) == 0 {
		return ""
	}
	return format(stats.Median(e.Samples[metric]))
}

// Document is the suite for people.
func (s *Suite) Document() *Document {
	d := &Document{Verdict: s.Verdict, Headline: s.Summary}
	results := newTable("Scenario", "Result", ">Time", "What happened")
	speeds := newTable("Scenario", ">Runs", ">Applied/s", ">p99 ms", ">Peak lag")
	changes := Block{Title: "Against the baseline", Table: newTable("Scenario", "Change")}
	var producers []string
	for _, e := range s.Entries {
		results.add(e.Name, map[Verdict]string{Pass: "ok", Fail: "FAILED", Inconclusive: "INCONCLUSIVE"}[e.Verdict], fmt.Sprintf("%.0f s", e.Seconds), e.Summary)
		if e.Runs > 0 {
			speeds.add(e.Name, Number(e.Runs), e.median("throughput.applied", figure), e.median("latency.p99", figure), e.median("lag.peak", whole))
			producers = append(producers, e.Producer)
		}
		if e.Baseline != "" {
			changes.Table.add(e.Name, e.Baseline)
		}
		for _, c := range e.Changes {
			if c.Call != NotJudged && c.Call != NoDifference {
				changes.Table.add("", c.Metric+" "+c.String()+": "+c.verdict())
			}
		}
		if slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Interval != nil }) {
			changes.Charts = append(changes.Charts, changesChart(e.Name+" against the baseline", e.Changes, 0))
		}
	}
	d.add(Block{Table: results})
	d.add(Block{Title: "Speed, as medians", Table: speeds})
	d.add(changes)

	var environment []string
	for _, key := range slices.Sorted(maps.Keys(s.Environment)) {
		if value := s.Environment[key]; value == "embedded" {
			environment = append(environment, "cluster embedded (simulated)")
		} else if value != "" {
			environment = append(environment, key+" "+value)
		}
	}
	slices.Sort(producers)
	d.add(Block{Title: "Notes", Items: append(slices.Clone(s.Notes),
		"Ran on: "+join(environment, "")+".", "Producers: "+join(slices.Compact(producers), "none")+".")})
	return d
}

// Cases has one for each entry.
func (s *Suite) Cases() (cases []Case) {
	for _, e := range s.Entries {
		cases = append(cases, Case{Class: "suite", Name: e.Name, Verdict: e.Verdict, Message: e.Summary, Seconds: e.Seconds})
	}
	return cases
}

// Rows has one for each entry.
func (s *Suite) Rows() *Table {
	t := newTable("scenario", "must", "verdict", "runs", "seconds", "produced_per_s", "applied_per_s", "p50_ms", "p99_ms", "peak_lag", "summary", "baseline")
	for _, e := range s.Entries {
		row := []string{e.Name, map[bool]string{false: "pass", true: "fail"}[e.MustFail], string(e.Verdict), fmt.Sprint(e.Runs), exact(e.Seconds)}
		for _, metric := range []string{"throughput.produced", "throughput.applied", "latency.p50", "latency.p99", "lag.peak"} {
			row = append(row, e.median(metric, exact))
		}
		t.add(append(row, e.Summary, e.Baseline)...)
	}
	return t
}
