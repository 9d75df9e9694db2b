// Package reports holds the result of a run, and writes it for people and for programs.
package reports

import (
	"encoding/json"
	"io"
	"time"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/measure"
)

// Format is the version of result.json. Fields may be added within a version.
const Format = 1

// Verdict is the answer that a run gives.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// WorseThan orders verdicts: pass, inconclusive, fail.
func (v Verdict) WorseThan(other Verdict) bool { return v != other && (v == Fail || other == Pass) }

// Result is result.json. docs/results.md describes its fields.
type Result struct {
	Format  int      `json:"format"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"` // broken expectations, then broken premises
	Summary string   `json:"summary"`

	Name     string           `json:"name"`
	Seed     uint64           `json:"seed"`
	Started  time.Time        `json:"started"`
	Version  string           `json:"version"`
	Cluster  history.Cluster  `json:"cluster"`
	Topic    string           `json:"topic"`
	Producer history.Producer `json:"producer"`
	Consumer string           `json:"consumer,omitempty"` // the program of app.command
	Shard    *history.Shard   `json:"shard,omitempty"`

	Records      check.Counts       `json:"records"`
	Findings     map[string]Finding `json:"findings"`
	Ledger       map[string]Finding `json:"ledger,omitempty"`
	Expectations []Expectation      `json:"expectations"`

	Throughput measure.Throughput  `json:"throughput"`
	Latency    measure.Latencies   `json:"latency_ms"`
	Lag        measure.Lag         `json:"lag"`
	Partitions []measure.Partition `json:"partitions"`
	Members    []measure.Member    `json:"members"`
	Brokers    []measure.Broker    `json:"brokers"`
	Rebalances []measure.Rebalance `json:"rebalances"`
	Faults     []measure.Fault     `json:"faults"`
	HotKeys    []measure.HotKey    `json:"hot_keys"`

	Shards []Shard `json:"shards,omitempty"` // of a merged result

	Notes    []string          `json:"notes"`
	Settings map[string]string `json:"settings"`

	Premises []string         `json:"-"` // the reasons that are broken premises
	Timeline measure.Timeline `json:"-"`
}

// Shard is one part of a merged result.
type Shard struct {
	Index    int     `json:"index"`
	Dir      string  `json:"dir"`
	Topic    string  `json:"topic"`
	Verdict  Verdict `json:"verdict"`
	Sent     int64   `json:"sent"`
	Produced float64 `json:"produced_per_s"`
	P99      float64 `json:"end_to_end_p99_ms"`
	PeakLag  int64   `json:"peak_lag"`
}

// Finding is all instances of one kind of finding.
type Finding struct {
	Name     string           `json:"-"`
	Count    int64            `json:"count"`
	Entities int64            `json:"entities"`
	Causes   map[string]int64 `json:"causes"`
	Judged   bool             `json:"judged"` // if false, the count is only what could be seen
	Examples []Example        `json:"examples,omitempty"`
}

// Expectation is one bound, and how it fared.
type Expectation struct {
	Metric   string   `json:"metric"`
	Expected string   `json:"expected"`
	Value    *float64 `json:"value"` // null if it was not measured; times are in seconds
	Shown    string   `json:"-"`
	Verdict  Verdict  `json:"verdict"`
}

// Example is the shortest history that shows a finding, for one of its causes.
type Example struct {
	Cause  string   `json:"cause"`
	Entity uint32   `json:"entity"`
	Seq    uint32   `json:"seq"`
	Other  uint32   `json:"other_seq,omitempty"`
	Steps  []Step   `json:"steps"`
	Nearby []string `json:"faults_nearby,omitempty"` // a hint, never the cause
}

// Step is one sighting of one record. Times are seconds from the start of the load.
type Step struct {
	Stage     history.Stream `json:"stage"`
	Seq       uint32         `json:"seq"`
	Outcome   string         `json:"outcome"`
	Partition int32          `json:"partition"` // -1 if not known, as is the offset
	Offset    int64          `json:"offset"`
	Replay    bool           `json:"replay,omitempty"`
	Due       float64        `json:"due_s"`
	At        float64        `json:"at_s,omitempty"`
	Member    string         `json:"member,omitempty"`
	Lease     uint32         `json:"lease,omitempty"`
	Balance   *int64         `json:"balance,omitempty"` // of a ledger, after the event
	Declined  bool           `json:"declined,omitempty"`
}

// AllFindings is the findings in the order that reports list them, the ledger's last.
func (r *Result) AllFindings() (all []Finding) {
	for n := range check.WrongState + 1 {
		all = append(all, r.Findings[n.String()])
	}
	if r.Ledger != nil {
		all = append(all, r.Ledger["wrong_declines"], r.Ledger["false_overdrafts"])
	}
	return all
}

// Expectation finds the bound on a metric. A metric that has none passes, whatever its value.
func (r *Result) Expectation(metric string) Expectation {
	for _, e := range r.Expectations {
		if e.Metric == metric {
			return e
		}
	}
	return Expectation{Metric: metric, Expected: "any", Verdict: Pass}
}

// WriteJSON writes the result as result.json has it.
func (r *Result) WriteJSON(w io.Writer) error { return writeJSON(w, r) }

func writeJSON[T any](w io.Writer, document T) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(document)
}
