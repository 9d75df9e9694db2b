package judge

import (
	"fmt"

	"github.com/orderbench/orderbench/reports"
)

// Shown fails unless a result breaks the expectation on a metric, mainly for the given cause. The
// cause is the finding's if the metric is one, and otherwise that of the lag. Either may be empty;
// with no metric, the result must pass.
func Shown(r *reports.Result, metric, cause string) error {
	causes := r.Lag.Causes
	for _, f := range r.AllFindings() {
		if f.Name == metric {
			causes = f.RankedCauses()
		}
	}
	switch {
	case metric == "" && r.Verdict != reports.Pass:
		return fmt.Errorf("it was to pass: %s", r.Summary)
	case metric != "" && r.Expectation(metric).Verdict != reports.Fail:
		return fmt.Errorf("%s was to break, and did not: %s", metric, r.Summary)
	case cause != "" && (len(causes) == 0 || causes[0] != cause):
		return fmt.Errorf("the main cause was to be %s, and the causes were %v", cause, causes)
	}
	return nil
}
