package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/orderbench/orderbench/internal/compare"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

// Run runs every entry the given number of times, and always has a result. Entries that ctx leaves no
// time for are inconclusive. The error is the harness's first failure; the suite goes on after one,
// on a new cluster.
func Run(ctx context.Context, series *trial.Series, entries []Entry, repeat int, dir string) (s *reports.Suite, failure error) {
	s = &reports.Suite{Format: reports.Format, Environment: environment(ctx, series), Notes: []string{}}
	for _, e := range entries {
		s.Entries = append(s.Entries, reports.SuiteEntry{
			Name: e.Name, MustFail: e.MustFail, Verdict: reports.Pass, Settings: e.Scenario.Values(),
			Findings: map[string]int64{}, Samples: map[string][]float64{},
		})
	}
	// Whole passes follow one another, so that a slow spell of the machine is spread over the entries.
	for pass := range repeat {
		for i, e := range entries {
			out := &s.Entries[i]
			if ctx.Err() != nil {
				note(out, reports.Inconclusive, fmt.Sprintf("%d of %d runs were made before %v", out.Runs, repeat, why(ctx)))
				continue
			}
			saveIn := filepath.Join(dir, e.Name)
			if repeat > 1 {
				saveIn = filepath.Join(saveIn, fmt.Sprintf("run-%02d", pass+1))
			}
			series.Observer.Event(fmt.Sprintf("%d of %d: %s", pass*len(entries)+i+1, repeat*len(entries), e.Name))
			if err := e.runOnce(ctx, series, saveIn, out); failure == nil {
				failure = err
			}
		}
	}
	return s, failure
}

func why(ctx context.Context) string {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "the suite's timeout"
	}
	return "the interruption"
}

func (e Entry) runOnce(ctx context.Context, series *trial.Series, dir string, out *reports.SuiteEntry) error {
	began := time.Now()
	result, err := series.Run(ctx, e.Scenario, dir, func(r *reports.Result) bool {
		verdict, _ := e.judge(r)
		return verdict != reports.Pass
	})
	out.Seconds += time.Since(began).Round(time.Millisecond).Seconds()
	if result != nil {
		out.Runs++
		for _, f := range result.AllFindings() {
			out.Findings[f.Name] += f.Count
		}
		for name, v := range compare.Speeds(result) {
			out.Samples[name] = append(out.Samples[name], v)
		}
		out.Producer = result.Producer.Ran
		verdict, summary := e.judge(result)
		if verdict == reports.Inconclusive && ctx.Err() != nil {
			summary = "cut short by " + why(ctx)
		}
		note(out, verdict, summary)
	}
	if errors.Is(err, run.ErrInterrupted) {
		note(out, reports.Inconclusive, "cut short by "+why(ctx))
	} else if err != nil {
		note(out, reports.Inconclusive, "the harness failed: "+err.Error())
		return fmt.Errorf("%s: %w", e.Name, err)
	}
	return nil
}

// judge says whether a run did what its entry must.
func (e Entry) judge(r *reports.Result) (reports.Verdict, string) {
	shows := e.Scenario.Shows
	switch {
	case r.Verdict == reports.Inconclusive, r.Verdict == reports.Fail && !e.MustFail:
		return r.Verdict, r.Summary
	case r.Verdict == reports.Pass && e.MustFail:
		return reports.Fail, "It must fail, and it passed: " + r.Summary
	case shows.Finding == "" && e.MustFail:
	default:
		if err := judge.Shown(r, shows.Finding, shows.Cause); err != nil && len(r.Premises) > 0 {
			return reports.Inconclusive, r.Premises[0]
		} else if err != nil {
			return reports.Fail, err.Error()
		}
	}
	if e.MustFail {
		return reports.Pass, "Failed, as it must: " + r.Summary
	}
	return reports.Pass, r.Summary
}

// note keeps the worst that has happened to an entry.
func note(e *reports.SuiteEntry, v reports.Verdict, summary string) {
	if e.Summary == "" || v.WorseThan(e.Verdict) {
		e.Verdict, e.Summary = v, summary
	}
}

// environment is what must match before two suites' speeds are compared.
func environment(ctx context.Context, series *trial.Series) map[string]string {
	env := map[string]string{
		"orderbench": series.Version, "cluster": series.Provider.Kind, "image": series.Provider.ImageIdentity(ctx),
		"system": runtime.GOOS + "/" + runtime.GOARCH, "cores": fmt.Sprint(runtime.NumCPU()),
	}
	if cpus, err := cpu.InfoWithContext(ctx); err == nil && len(cpus) > 0 {
		env["processor"] = cpus[0].ModelName
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		env["memory"] = fmt.Sprintf("%.0f GiB", float64(memory.Total)/(1<<30))
	}
	return env
}
