package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/suite"
	"github.com/orderbench/orderbench/reports"
)

func suiteCommand() *cobra.Command {
	var in scenario.Input
	var w where
	var out, format, baselinePath string
	var timeout time.Duration
	var repeat int
	margin := suite.DefaultMargin
	cmd := &cobra.Command{
		Use:   "suite FILE|DIR|catalog...",
		Short: "Run many scenarios on a shared cluster, for CI",
		Example: `  orderbench suite catalog --out runs/catalog
  orderbench suite examples/nightly.yaml --timeout 45m --out runs/tonight --baseline runs/accepted
  orderbench suite scenarios/ --repeat 7 --format junit > junit.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			entries, err := suite.Load(args, w.on(in))
			if repeat < 1 || repeat > maxRounds || timeout <= 0 {
				err = errors.Join(err, errors.New("--repeat is from 1 to 100, and --timeout is above 0"))
			}
			var baseline *reports.Suite
			if baselinePath != "" {
				var unread error
				baseline, unread = suite.OpenBaseline(baselinePath)
				err = errors.Join(err, unread)
			}
			if err = errors.Join(err, refuseUsed(out)); err != nil {
				return badInput(err)
			}
			var scenarios []*scenario.Scenario
			for _, e := range entries {
				scenarios = append(scenarios, e.Scenario)
			}
			site, err := prepare(cmd, w, out, scenarios...)
			if err != nil {
				return err
			}
			defer site.close()

			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			series := site.series()
			result, err := suite.Run(ctx, series, entries, repeat, site.dir.path)
			suite.Conclude(result, baseline, margin)
			if out == "" && result.Verdict != reports.Pass {
				result.Notes = append(result.Notes, "--out keeps each run, and the brokers' logs of those that went wrong.")
			}
			return conclude(cmd, format, result, result.Verdict, errors.Join(err, site.save("suite", result), series.Close()))
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&timeout, "timeout", 2*time.Hour, "stop after this long, and still write the reports")
	flags.IntVar(&repeat, "repeat", 1, "runs of each scenario; comparing speed with a baseline needs several")
	flags.StringVar(&baselinePath, "baseline", "", "an earlier suite's --out directory, or its suite.json")
	flags.Var(percentValue{&margin}, "margin", "the least change from the baseline that is a regression")
	scenarioFlags(cmd, &in)
	w.addFlags(cmd)
	flags.StringVar(&out, "out", "", "save every run, the reports, and the brokers' logs of failures in this new directory")
	formatFlag(cmd, &format)
	return cmd
}
