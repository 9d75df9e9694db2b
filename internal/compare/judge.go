package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/stats"
	"github.com/orderbench/orderbench/reports"
)

// DefaultMargin is the smallest relative change that counts as a regression, unless the user gives one.
const DefaultMargin = 0.05

// Runs is all the runs of one arm, by round.
type Runs struct {
	Name    string
	Results []*reports.Result
}

// Rules say how a comparison is judged. They are fixed before it runs.
type Rules struct {
	Rounds   int      `json:"rounds"` // planned; 0 for saved runs, which were not run in pairs
	Margin   float64  `json:"margin"`
	Explicit bool     `json:"margin_explicit"` // so an interval that is too wide to tell is inconclusive
	Gate     []string `json:"gate"`            // nil for the default
}

// harmful are the findings that rule an arm out, whatever its scenario expects.
var harmful = []string{"lost", "undelivered", "corrupt", "reordered_in_log", "vanished", "reordered", "zombie", "skipped", "wrong_state"}

type judgement struct {
	Rules
	*reports.Comparison
	failures, doubts []string
}

// Judge compares every arm with the first.
func Judge(arms []Runs, rules Rules) *reports.Comparison {
	j := &judgement{Rules: rules, Comparison: &reports.Comparison{
		Format: reports.Format, Rounds: rules.Rounds, Margin: rules.Margin, Differences: differences(arms), Notes: []string{},
	}}
	for _, runs := range arms {
		j.Arms = append(j.Arms, j.summarise(runs))
	}
	j.judgeSpeed()
	j.chooseWinner()

	j.Reasons = append(append([]string{}, j.failures...), j.doubts...)
	switch {
	case len(j.failures) > 0:
		j.Verdict, j.Summary = reports.Fail, j.failures[0]+"."
	case len(j.doubts) > 0:
		j.Verdict, j.Summary = reports.Inconclusive, j.doubts[0]+"."
	case !j.SpeedJudged:
		j.Verdict, j.Summary = reports.Pass, "Every arm met its expectations. Speed is shown and not judged."
	default:
		j.Verdict, j.Summary = reports.Pass, "Every arm met its expectations, with no regression."
	}
	if j.Winner != "" {
		j.Summary += " The best choice is " + j.Winner + "."
	}
	return j.Comparison
}

// differences are the settings that are not the same in every arm.
func differences(arms []Runs) []reports.Difference {
	var settings []map[string]string
	keys := map[string]bool{}
	for _, a := range arms {
		s := map[string]string{}
		if len(a.Results) > 0 {
			r := a.Results[0]
			maps.Copy(s, r.Settings)
			s["image"], s["cluster"] = r.Cluster.Image, r.Cluster.Kind
		}
		for key := range s {
			keys[key] = key != "name" && key != "about" && !strings.HasPrefix(key, "shows.")
		}
		settings = append(settings, s)
	}
	all := []reports.Difference{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		d := reports.Difference{Key: key}
		for _, s := range settings {
			d.Values = append(d.Values, s[key])
		}
		if keys[key] && len(slices.Compact(slices.Clone(d.Values))) > 1 {
			all = append(all, d)
		}
	}
	return all
}

func (j *judgement) summarise(runs Runs) reports.Arm {
	a := reports.Arm{
		Name: runs.Name, Runs: len(runs.Results), Verdict: reports.Pass, Safe: true,
		Findings: map[string]int64{}, Samples: map[string][]float64{}, Changes: []reports.Change{},
	}
	var failed, unsure []*reports.Result
	for _, r := range runs.Results {
		for _, f := range r.AllFindings() {
			a.Findings[f.Name] += f.Count
		}
		for name, v := range Speeds(r) {
			a.Samples[name] = append(a.Samples[name], v)
		}
		if r.Verdict == reports.Fail {
			failed = append(failed, r)
		} else if r.Verdict != reports.Pass {
			unsure = append(unsure, r)
		}
		if where := "Ran on " + r.Where() + ", with " + r.Producer.Ran + "."; r.Topic != "" && !slices.Contains(j.Notes, where) {
			j.Notes = append(j.Notes, where)
		}
	}
	if len(unsure) > 0 {
		a.Verdict = reports.Inconclusive
		j.doubts = append(j.doubts, fmt.Sprintf("%s was inconclusive in %d of %d runs: %s", a.Name, len(unsure), a.Runs, unsure[0].Reasons[0]))
	} else if a.Runs < max(j.Rules.Rounds, 1) {
		a.Verdict = reports.Inconclusive
		j.doubts = append(j.doubts, fmt.Sprintf("%s finished %d of %d rounds", a.Name, a.Runs, j.Rules.Rounds))
	}
	if len(failed) > 0 {
		a.Verdict = reports.Fail
		j.failures = append(j.failures, fmt.Sprintf("%s failed in %d of %d runs: %s", a.Name, len(failed), a.Runs, strings.TrimSuffix(failed[0].Summary, ".")))
	}
	for _, name := range harmful {
		if a.Findings[name] == 0 {
			continue
		}
		if a.Safe = false; len(j.Arms) > 0 && j.Arms[0].Findings[name] == 0 && len(failed) == 0 {
			j.failures = append(j.failures, fmt.Sprintf("%s has %d %s, and %s has none", a.Name, a.Findings[name], name, j.Arms[0].Name))
		}
	}
	return a
}

func (j *judgement) judgeSpeed() {
	// A metric that some run did not measure cannot be paired.
	var metrics []Metric
	tests := 0
	for _, m := range Metrics() {
		if j.Gate != nil {
			m.Gated = slices.Contains(j.Gate, m.Name)
		}
		lacks := func(a reports.Arm) bool { return a.Runs == 0 || len(a.Samples[m.Name]) < a.Runs }
		occurs := func(a reports.Arm) bool {
			return slices.ContainsFunc(a.Samples[m.Name], func(v float64) bool { return v > 0 })
		}
		if !m.Gated && !slices.ContainsFunc(j.Arms, occurs) {
			continue
		}
		if !slices.ContainsFunc(j.Arms, lacks) {
			if metrics = append(metrics, m); m.Gated {
				tests += len(j.Arms) - 1
			}
		} else if m.Gated && (j.Gate != nil || slices.ContainsFunc(j.Arms, func(a reports.Arm) bool { return len(a.Samples[m.Name]) > 0 })) {
			j.doubts = append(j.doubts, m.Name+" is gated, and was not measured in every run")
		}
	}
	alpha := Alpha / float64(max(tests, 1))
	j.Confidence = 1 - alpha

	var whyNot string
	switch needed := stats.PairsNeeded(alpha); {
	case j.Rules.Rounds == 0:
		whyNot = "saved runs were not made in random-order pairs, so drift would pass for a change"
	case slices.ContainsFunc(j.Arms, func(a reports.Arm) bool { return a.Runs < j.Rules.Rounds }):
		whyNot = "the planned rounds did not all finish"
	case j.Rules.Rounds < needed:
		whyNot = fmt.Sprintf("with %s the test could never reject; it needs %d", reports.Count(j.Rules.Rounds, "round"), needed)
	}
	if j.SpeedJudged = whyNot == ""; !j.SpeedJudged {
		if j.Notes = append(j.Notes, "Speed is not judged: "+whyNot+"."); j.Explicit {
			j.doubts = append(j.doubts, "A margin was given, but "+whyNot)
		}
	}
	for _, m := range metrics {
		j.Metrics = append(j.Metrics, reports.Metric{Name: m.Name, Unit: m.Unit, Gated: m.Gated})
		for i := range j.Arms[1:] {
			a := &j.Arms[1+i]
			a.Changes = append(a.Changes, j.change(m, a, alpha))
		}
	}
}

func (j *judgement) change(m Metric, a *reports.Arm, alpha float64) reports.Change {
	before, after := m.Logs(j.Arms[0].Samples[m.Name]), m.Logs(a.Samples[m.Name])
	if !j.SpeedJudged {
		return m.Change(stats.Shift{Estimate: stats.Median(after) - stats.Median(before)}, 0)
	}
	for round := range after {
		after[round] -= before[round]
	}
	c := m.Change(stats.Paired(after, alpha), j.Rules.Margin)
	switch {
	case !m.Gated:
	case c.Call == reports.Worse:
		c.Call = reports.Regression
		j.failures = append(j.failures, fmt.Sprintf("%s is a regression from %s: %s changed by %s", a.Name, j.Arms[0].Name, m.Name, c))
	case j.Explicit && max(m.Harm(c.Interval[0]), m.Harm(c.Interval[1])) > j.Rules.Margin:
		c.Call = reports.TooWide
		j.doubts = append(j.doubts, fmt.Sprintf("%s of %s changed by %s, too wide to tell from the margin; add rounds", m.Name, a.Name, c))
	}
	return c
}

// chooseWinner names the one sound arm that is better than the rest, if the evidence shows one.
func (j *judgement) chooseWinner() {
	gain := map[string]float64{} // of each contender: its largest improvement on a gated metric
	sound := func(a reports.Arm) bool { return a.Safe && a.Verdict == reports.Pass }
	for _, a := range j.Arms {
		regressed := slices.ContainsFunc(a.Changes, func(c reports.Change) bool { return c.Call == reports.Regression })
		if a.Verdict == reports.Inconclusive {
			return
		} else if !sound(a) || (regressed && sound(j.Arms[0])) {
			continue
		}
		gain[a.Name] = 0
		for i, c := range a.Changes {
			if c.Call == reports.Better && j.Metrics[i].Gated {
				gain[a.Name] = max(gain[a.Name], c.Estimate, -c.Estimate)
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(gain), func(a, b string) int { return cmp.Compare(gain[b], gain[a]) })
	// Arms are tested only against the first, so two that both beat it are not ranked.
	if len(names) == 1 || (len(names) > 1 && gain[names[0]] > 0 && gain[names[1]] == 0) {
		j.Winner = names[0]
	}
}
