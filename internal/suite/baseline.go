package suite

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/compare"
	"github.com/orderbench/orderbench/internal/stats"
	"github.com/orderbench/orderbench/reports"
)

// ResultFile is what a saved suite calls its result.
const ResultFile = "suite.json"

// DefaultMargin is wider than a comparison's, because two suites never run in pairs.
const DefaultMargin = 0.1

// OpenBaseline reads an earlier suite's result, from its directory or its file. It is never written.
func OpenBaseline(path string) (*reports.Suite, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ResultFile)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	var s reports.Suite
	if err := json.Unmarshal(text, &s); err != nil || len(s.Entries) == 0 || s.Format > reports.Format {
		return nil, fmt.Errorf("--baseline %s: not the %s of an earlier suite, or from a newer orderbench", path, ResultFile)
	}
	return &s, nil
}

// Conclude sets the suite against a baseline, if there is one, and gives it its verdict.
func Conclude(s, baseline *reports.Suite, margin float64) {
	if baseline != nil {
		against(s, baseline, margin)
	}
	s.Verdict, s.Reasons = reports.Pass, []string{}
	counts := map[reports.Verdict]int{}
	for _, e := range s.Entries {
		if counts[e.Verdict]++; e.Verdict != reports.Pass {
			s.Reasons = append(s.Reasons, e.Name+": "+e.Summary)
		}
		if e.Verdict.WorseThan(s.Verdict) {
			s.Verdict = e.Verdict
		}
	}
	s.Summary = fmt.Sprintf("%d of %s did what was required", counts[reports.Pass], reports.Count(len(s.Entries), "scenario"))
	if s.Verdict != reports.Pass {
		s.Summary += fmt.Sprintf(" (failed: %d, inconclusive: %d)", counts[reports.Fail], counts[reports.Inconclusive])
	}
	s.Summary += "."
}

func against(s, baseline *reports.Suite, margin float64) {
	earlier := map[string]reports.SuiteEntry{}
	for _, e := range baseline.Entries {
		earlier[e.Name] = e
	}
	mismatch := differing(baseline.Environment, s.Environment)
	if mismatch != "" {
		s.Notes = append(s.Notes, "Speed is not compared with the baseline, which differs in "+mismatch+".")
	}
	gated := slices.DeleteFunc(compare.Metrics(), func(m compare.Metric) bool { return !m.Gated })
	tests := 0
	for _, e := range s.Entries {
		for _, m := range gated {
			if !e.MustFail && len(e.Samples[m.Name]) > 0 && len(earlier[e.Name].Samples[m.Name]) > 0 {
				tests++
			}
		}
	}
	alpha := compare.Alpha / float64(max(tests, 1))

	for i := range s.Entries {
		e := &s.Entries[i]
		old, ok := earlier[e.Name]
		if delete(earlier, e.Name); !ok {
			e.Baseline = "new"
			continue
		}
		e.Baseline = correctness(old, e)
		switch changed := differing(old.Settings, e.Settings); {
		case mismatch != "" || e.MustFail:
		case changed != "":
			e.Baseline += "; speed not compared, as the scenario differs in " + changed
		case old.Verdict != reports.Pass || e.Verdict != reports.Pass:
			e.Baseline += "; speed not compared, as one side did not pass"
		default:
			e.Baseline += "; " + speed(old, e, gated, alpha, margin)
		}
	}
	if len(earlier) > 0 {
		s.Notes = append(s.Notes, "In the baseline and not in this suite: "+strings.Join(slices.Sorted(maps.Keys(earlier)), ", ")+".")
	}
}

// differing names the keys whose values differ.
func differing(a, b map[string]string) string {
	var keys []string
	for _, m := range []map[string]string{a, b} {
		for key := range m {
			if a[key] != b[key] {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return strings.Join(slices.Compact(keys), ", ")
}

// correctness says what changed. The expectations alone decide whether that is a failure.
func correctness(old reports.SuiteEntry, e *reports.SuiteEntry) string {
	text := "still " + string(e.Verdict)
	if old.Verdict != e.Verdict {
		text = "was " + string(old.Verdict)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Findings)) {
		if now, then := e.Findings[name], old.Findings[name]; (now == 0) != (then == 0) && e.Runs > 0 {
			text += fmt.Sprintf(", %s from %d to %d", name, then, now)
		}
	}
	return text
}

// speed fails an entry only if a whole interval is beyond the margin: the two sides ran on different
// days, so a small difference that is significant may still be the machine's.
func speed(old reports.SuiteEntry, e *reports.SuiteEntry, gated []compare.Metric, alpha, margin float64) string {
	text := "no regression in speed"
	for _, m := range gated {
		before, after := old.Samples[m.Name], e.Samples[m.Name]
		if len(before) == 0 || len(after) == 0 {
			continue
		}
		c := m.Change(stats.Unpaired(m.Logs(before), m.Logs(after), alpha), margin)
		switch {
		case c.Interval == nil:
			text = fmt.Sprintf("speed not judged on %d and %d runs; it needs --repeat %d on both sides", old.Runs, e.Runs, stats.SamplesNeeded(alpha))
		case min(m.Harm(c.Interval[0]), m.Harm(c.Interval[1])) > margin:
			c.Call, text = reports.Regression, "slower"
			note(e, reports.Fail, fmt.Sprintf("A regression from the baseline: %s changed by %s.", m.Name, c))
		case c.Call == reports.Worse:
			c.Call = reports.TooWide
		}
		e.Changes = append(e.Changes, c)
	}
	return text
}
