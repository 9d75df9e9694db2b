package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/compare"
	"github.com/orderbench/orderbench/internal/scenario"
)

const maxRounds = 100

type comparison struct {
	in          scenario.Input
	where       where
	varied      []string
	rules       compare.Rules
	out, format string
}

func compareCommand() *cobra.Command {
	c := comparison{rules: compare.Rules{Margin: compare.DefaultMargin}}
	cmd := &cobra.Command{
		Use:   "compare [SCENARIO... | [SCENARIO] CONFIG... | DIR...]",
		Short: "Set configurations side by side, with statistics",
		Long: `Run each configuration once in every round, in random order, and set each against the first: what
differs, then correctness, then speed. Directories are saved runs, or one saved comparison.`,
		Example: `  orderbench compare --vary producer.acks=all,1 --fault kill-broker@10s
  orderbench compare today.yaml proposed.yaml --margin 10% --gate throughput.applied,latency.p99
  orderbench compare today.properties proposed.properties --fault kill-broker@10s
  orderbench compare runs/monday runs/tuesday --format markdown`,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.rules.Explicit = cmd.Flags().Changed("margin")
			if err := errors.Join(c.checkRules(), refuseUsed(c.out)); err != nil {
				return err
			}
			if slices.ContainsFunc(args, isDir) {
				return c.saved(cmd, args)
			}
			return c.live(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.varied, "vary", nil, "a key, image or profile, and the values to try, as in producer.acks=all,1 (several make a grid)")
	flags.IntVar(&c.rules.Rounds, "rounds", compare.DefaultRounds, "runs of each configuration")
	flags.Var(percentValue{&c.rules.Margin}, "margin", "the least change that is a regression; if given, an interval too wide to tell is inconclusive")
	flags.StringSliceVar(&c.rules.Gate, "gate", nil, "the metrics that can be regressions (default throughput, end-to-end latency, peak lag and recovery)")
	scenarioFlags(cmd, &c.in)
	c.where.addFlags(cmd)
	flags.StringVar(&c.out, "out", "", "save every run and the reports in this new directory")
	formatFlag(cmd, &c.format)
	return cmd
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (c *comparison) checkRules() (err error) {
	if c.rules.Rounds < 1 || c.rules.Rounds > maxRounds {
		err = fmt.Errorf("--rounds: use 1 to %d", maxRounds)
	}
	var names []string
	for _, m := range compare.Metrics() {
		names = append(names, m.Name)
	}
	for _, name := range c.rules.Gate {
		if !slices.Contains(names, name) {
			err = errors.Join(err, fmt.Errorf("--gate %q: use %s", name, strings.Join(names, ", ")))
		}
	}
	return badInput(err)
}

func (c *comparison) saved(cmd *cobra.Command, dirs []string) error {
	if len(c.varied)+len(c.in.Sets)+len(c.in.Faults)+len(c.in.Configs) > 0 || c.in.Chaos || c.out != "" || cmd.Flags().Changed("rounds") {
		return badInput(errors.New("saved runs are compared as they are; only --margin, --gate and --format apply"))
	}
	arms, rules, err := compare.Open(dirs)
	if err != nil {
		return badInput(err)
	}
	if c.rules.Explicit {
		rules.Margin, rules.Explicit = c.rules.Margin, true
	}
	if c.rules.Gate != nil {
		rules.Gate = c.rules.Gate
	}
	result := compare.Judge(arms, rules)
	return conclude(cmd, c.format, result, result.Verdict, nil)
}

func (c *comparison) live(cmd *cobra.Command, sources []string) error {
	arms, err := compare.Plan(c.where.on(c.in), sources, c.varied)
	if err != nil {
		return badInput(err)
	}
	var scenarios []*scenario.Scenario
	for _, a := range arms {
		scenarios = append(scenarios, a.Scenario)
	}
	at := func(a compare.Arm) where {
		w := c.where
		w.image = cmp.Or(a.Image, w.image)
		return w
	}
	site, err := prepare(cmd, at(arms[0]), c.out, scenarios...)
	if err != nil {
		return err
	}
	defer site.close()
	providers := map[where]*cluster.Provider{at(arms[0]): site.provider}
	for i, a := range arms {
		if providers[at(a)] == nil {
			if providers[at(a)], err = at(a).provider(cmd, site.progress); err != nil {
				return err
			}
		}
		arms[i].Provider = providers[at(a)]
	}

	// The order is drawn afresh each time: the test's guarantee rests on that.
	series, order := site.series(), rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	runs, err := compare.Run(cmd.Context(), series, arms, c.rules, order, site.dir.path)
	result := compare.Judge(runs, c.rules)
	return conclude(cmd, c.format, result, result.Verdict, errors.Join(err, series.Close(), site.save("comparison", result)))
}
