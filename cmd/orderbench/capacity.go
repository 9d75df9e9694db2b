package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/capacity"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
	"github.com/orderbench/orderbench/workloads"
)

// leastStep is the shortest run in which a trend in lag can be seen.
const leastStep = 3 * time.Second

func capacityCommand() *cobra.Command {
	var in scenario.Input
	var w where
	var out, format string
	search := capacity.Search{Precision: 0.1}
	cmd := &cobra.Command{
		Use:   "capacity [SCENARIO]",
		Short: "Find the highest rate at which the expectations hold and lag stays flat",
		Long: `Run the scenario at its own rate, double that until something gives way, and then narrow it down.
Each step lasts the scenario's duration.`,
		Example: `  orderbench capacity --duration 10s --set app.handler=2ms
  orderbench capacity payments.yaml --set 'expect.latency.p99=< 250ms' --format html > capacity.html`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in = w.on(in, args...)
			s, err := scenario.Load(in)
			if err == nil {
				err = startSearch(&search, s)
			}
			if err = errors.Join(err, refuseUsed(out)); err != nil {
				return badInput(err)
			}
			site, err := prepare(cmd, w, out, s)
			if err != nil {
				return err
			}
			defer site.close()
			result, err := findCapacity(cmd, site, in, s, search)
			return conclude(cmd, format, result, result.Verdict, errors.Join(err, site.save("capacity", result)))
		},
	}
	cmd.Flags().Float64Var(&search.Max, "max", 10_000_000, "the highest rate to try")
	cmd.Flags().Var(percentValue{&search.Precision}, "precision", "how close to the limit to get")
	scenarioFlags(cmd, &in)
	w.addFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "save every run and the reports in this new directory")
	formatFlag(cmd, &format)
	return cmd
}

func startSearch(search *capacity.Search, s *scenario.Scenario) error {
	switch rate := s.Workload.Rate; {
	case rate.IsMax() || rate.Shape != "" || rate.Levels[0] < 1 || s.Duration < leastStep:
		return fmt.Errorf("capacity needs a steady rate to start from, and a duration of %v or more", leastStep)
	case !(search.Max >= 1 && search.Max <= workloads.MaxRate) || search.Precision < 0.01:
		return fmt.Errorf("--max is from 1 to %d, and --precision is 1%% or more", workloads.MaxRate)
	default:
		if search.From = rate.Levels[0]; s.External && s.Limits.Rate > 0 {
			search.Max = min(search.Max, s.Limits.Rate)
		}
	}
	return nil
}

func findCapacity(cmd *cobra.Command, site *site, in scenario.Input, s *scenario.Scenario, search capacity.Search) (*reports.Capacity, error) {
	ctx, series := cmd.Context(), site.series()
	room, _ := run.Fit(s, site.provider.Room, site.dir.path) // prepare has seen it succeed
	search.Max = max(min(search.Max, 0.9*float64(room-s.Workload.Backlog)/s.Duration.Seconds()), 1)
	warm := series.Warm(ctx, s, site.dir.path)

	result, err := capacity.Find(search, func(rate float64) (*reports.Result, error) {
		step := in
		// A step that is still far behind after this long has shown what it had to.
		step.Sets = append(slices.Clone(in.Sets), override("capacity", "workload.rate", fmt.Sprintf("%.0f", rate)),
			override("capacity", "drain", min(s.Drain, s.Duration+20*time.Second).String()))
		s, err := scenario.Load(step)
		if err = errors.Join(warm, err); err != nil {
			return nil, err
		}
		site.progress.Event("trying " + reports.Number(int64(rate)) + " records a second")
		result, err := series.Run(ctx, s, filepath.Join(site.dir.path, fmt.Sprintf("rate-%.0f", rate)), nil)
		if ctx.Err() != nil {
			return nil, nil //nolint:nilerr // an interrupted search is inconclusive, not broken
		}
		return result, err
	})
	return result, errors.Join(err, series.Close())
}
