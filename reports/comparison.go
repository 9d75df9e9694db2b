package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/stats"
)

// Comparison is configurations side by side. The first arm is the one that the others are set against.
type Comparison struct {
	Format      int          `json:"format"`
	Verdict     Verdict      `json:"verdict"`
	Reasons     []string     `json:"reasons"`
	Summary     string       `json:"summary"`
	Winner      string       `json:"winner"` // "" if the evidence names none
	Rounds      int          `json:"rounds"`
	Margin      float64      `json:"margin"`
	Confidence  float64      `json:"confidence"` // of each interval
	SpeedJudged bool         `json:"speed_judged"`
	Differences []Difference `json:"differences"`
	Metrics     []Metric     `json:"metrics"`
	Arms        []Arm        `json:"arms"`
	Notes       []string     `json:"notes"`
}

// Difference is a setting's value in each arm.
type Difference struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// Metric is a measure of speed that every run had.
type Metric struct {
	Name  string `json:"name"`
	Unit  string `json:"unit"`
	Gated bool   `json:"gated"`
}

// Arm is one configuration's runs.
type Arm struct {
	Name     string               `json:"name"`
	Runs     int                  `json:"runs"`
	Verdict  Verdict              `json:"verdict"`
	Safe     bool                 `json:"safe"`     // it never lost, dropped or reordered a record
	Findings map[string]int64     `json:"findings"` // over all runs
	Samples  map[string][]float64 `json:"samples"`  // by metric, then round
	Changes  []Change             `json:"changes"`  // from the first arm, in the order of the metrics
}

// Call is what a change amounts to.
type Call string

// The calls.
const (
	NotJudged    Call = "not judged"
	NoDifference Call = "no detectable difference"
	WithinMargin Call = "within the margin"
	Better       Call = "better"
	Worse        Call = "worse" // on a metric that is not gated
	Regression   Call = "regression"
	TooWide      Call = "too wide to tell"
)

// Change is a relative change in one metric: 0.1 is 10% more.
type Change struct {
	Metric     string    `json:"metric"`
	Estimate   float64   `json:"estimate"`
	Interval   []float64 `json:"interval"`   // null if it was not tested
	Detectable float64   `json:"detectable"` // about the smallest change that would have been seen
	Call       Call      `json:"call"`
}

func signed(share float64) string { return fmt.Sprintf("%+.1f%%", 100*share) }

func (c Change) String() string {
	if c.Interval == nil {
		return signed(c.Estimate)
	}
	return fmt.Sprintf("%s (%s to %s)", signed(c.Estimate), signed(c.Interval[0]), signed(c.Interval[1]))
}

func (c Change) verdict() string {
	if c.Call == NoDifference {
		return fmt.Sprintf("%s; %s would have shown", c.Call, percent(max(c.Detectable, 0.001)))
	}
	return string(c.Call)
}

// letter names an arm in tables, where its full name would not fit.
func letter(arm int) string { return string(rune('A' + arm)) }

// WriteJSON writes the comparison for programs.
func (c *Comparison) WriteJSON(w io.Writer) error { return writeJSON(w, c) }

// Document is what differs, then correctness, then speed.
func (c *Comparison) Document() *Document {
	d := &Document{Verdict: c.Verdict, Headline: c.Summary}
	if len(c.Reasons) > 1 {
		d.add(Block{Title: "Reasons", Items: c.Reasons})
	}
	differs := Block{Title: "What differs", Table: newTable("Arm", "Name", "Settings")}
	correctness := Block{Title: "Correctness, over all runs", Table: newTable("Arm", ">Runs", "Verdict", "Findings")}
	for i, a := range c.Arms {
		var settings, findings []string
		for _, diff := range c.Differences {
			settings = append(settings, diff.Key+"="+cmp.Or(diff.Values[i], "(unset)"))
		}
		for n := range check.Names {
			if count := a.Findings[n.String()]; count > 0 {
				findings = append(findings, n.String()+" "+Number(count))
			}
		}
		differs.Table.add(letter(i), a.Name, join(settings, "the same"))
		correctness.Table.add(letter(i), Number(a.Runs), string(a.Verdict), join(findings, "none"))
		if !a.Safe {
			correctness.Text = append(correctness.Text, letter(i)+" lost, dropped or reordered records, so it cannot win, however fast it is.")
		}
	}
	d.add(differs)
	d.add(correctness)
	for i := 1; i < len(c.Arms); i++ {
		d.add(c.speedBlock(i))
	}
	notes := slices.Clone(c.Notes)
	if c.SpeedJudged {
		notes = append(notes, fmt.Sprintf("Figures are medians of %d rounds in random order. Intervals are at %.2f%%, from the exact signed-rank test, "+
			"so that all gated metrics (*) together are at 95%%. A regression is significant and beyond %s.", c.Rounds, 100*c.Confidence, percent(c.Margin)))
	}
	d.add(Block{Title: "Notes", Items: notes})
	return d
}

func (c *Comparison) speedBlock(arm int) Block {
	a := c.Arms[arm]
	b := Block{
		Title: "Speed of " + letter(arm) + " against A", Table: newTable("Metric", ">A", ">"+letter(arm), ">Change", "Result"),
		Charts: []Chart{changesChart(letter(arm)+" against A", a.Changes, c.Margin)},
	}
	for i, m := range c.Metrics {
		name := m.Name
		if m.Unit != "" && m.Unit != "/s" {
			name += ", " + m.Unit
		}
		if m.Gated {
			name += " *"
		}
		b.Table.add(name, figure(stats.Median(c.Arms[0].Samples[m.Name])), figure(stats.Median(a.Samples[m.Name])), a.Changes[i].String(), a.Changes[i].verdict())
	}
	return b
}

// Cases has one for each arm's correctness, one for each gated change, and the verdict.
func (c *Comparison) Cases() []Case {
	var cases []Case
	for _, a := range c.Arms {
		cases = append(cases, Case{Class: a.Name, Name: "correctness", Verdict: a.Verdict, Message: string(a.Verdict) + " over " + Count(a.Runs, "run")})
		for i, change := range a.Changes {
			if c.Metrics[i].Gated && change.Call != NotJudged {
				verdict := cmp.Or(map[Call]Verdict{Regression: Fail, TooWide: Inconclusive}[change.Call], Pass)
				cases = append(cases, Case{Class: a.Name, Name: change.Metric, Verdict: verdict, Message: change.String() + ": " + change.verdict()})
			}
		}
	}
	return append(cases, Case{Class: "comparison", Name: "verdict", Verdict: c.Verdict, Message: c.Summary, Detail: c.Reasons})
}

// Rows has one for each finding and each metric of each arm.
func (c *Comparison) Rows() *Table {
	t := newTable("arm", "verdict", "metric", "unit", "value", "change", "low", "high", "call")
	for _, a := range c.Arms {
		for n := range check.WrongState + 1 {
			t.add(a.Name, string(a.Verdict), n.String(), "", fmt.Sprint(a.Findings[n.String()]), "", "", "", "")
		}
		for i, m := range c.Metrics {
			row := []string{a.Name, string(a.Verdict), m.Name, m.Unit, exact(stats.Median(a.Samples[m.Name])), "", "", "", ""}
			if i < len(a.Changes) {
				change := a.Changes[i]
				if row[5], row[8] = exact(change.Estimate), string(change.Call); change.Interval != nil {
					row[6], row[7] = exact(change.Interval[0]), exact(change.Interval[1])
				}
			}
			t.add(row...)
		}
	}
	return t
}
