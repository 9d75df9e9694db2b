package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

func TestSuitesLoad(t *testing.T) {
	entries, err := Load([]string{"../../examples/nightly.yaml"}, scenario.Input{})
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprint(e.Name, " ", e.MustFail, " ", len(e.Scenario.Faults) > 0))
	}
	if text := strings.Join(got, ", "); err != nil || text != "payments false true, payments-chaos false true, payments-unkeyed true false, "+
		"retry-reorder true true, retry-reorder-fixed false true" {
		t.Errorf("%s: %v", text, err)
	}
	if all, err := Load([]string{"catalog"}, scenario.Input{}); err != nil || len(all) != 2*len(scenario.Catalogue()) {
		t.Errorf("%d entries: %v", len(all), err)
	}
}

func TestEachProblemOfASuiteNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"scenarios:\n- unkeyd":                        ":2:3: scenarios.0: \"unkeyd\" is not a file beside this one",
		"scenarios:\n- {run: unkeyed, must: break}":   ":2:18: scenarios.0.must",
		"scenarios:\n- {run: unkeyed, fix: true}":     "not a key of an entry",
		"scenarios:\n- {run: burst, set: {seed: -1}}": ":2:22: seed",
		"scenarios:\n- unkeyed\n- unkeyed":            ":3:3: name: a second entry",
		"scenarios: []":                               "the list is empty",
		"scenarios: [unkeyed]\ntimeout: 5m":           ":2:1: timeout",
	} {
		path := filepath.Join(t.TempDir(), "suite.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load([]string{path}, scenario.Input{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestSpeedIsJudgedAgainstABaselineOnlyWhereThatIsSound(t *testing.T) {
	night := func(runs int, speed float64, cores, rate string) *reports.Suite {
		e := reports.SuiteEntry{Name: "a", Verdict: reports.Pass, Runs: runs, Settings: map[string]string{"rate": rate}, Samples: map[string][]float64{}}
		for i := range runs {
			e.Samples["throughput.applied"] = append(e.Samples["throughput.applied"], speed*(1000+float64(i)))
		}
		return &reports.Suite{Environment: map[string]string{"cores": cores}, Entries: []reports.SuiteEntry{e}}
	}
	for want, tonight := range map[string]*reports.Suite{
		"fail still pass; slower":                                                night(5, 0.8, "2", "1"),
		"pass still pass; no regression in speed":                                night(5, 0.93, "2", "1"),
		"pass still pass; speed not judged on 5 and 1 runs; it needs --repeat 4": night(1, 0.5, "2", "1"),
		"pass still pass; speed not compared, as the scenario differs in rate":   night(5, 0.5, "2", "2"),
		"pass still pass Speed is not compared with the baseline, which differs": night(5, 0.5, "8", "1"),
	} {
		Conclude(tonight, night(5, 1, "2", "1"), DefaultMargin)
		if got := fmt.Sprint(tonight.Verdict, " ", tonight.Entries[0].Baseline, " ", strings.Join(tonight.Notes, "")); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
