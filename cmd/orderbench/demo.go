package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

func demoCommand() *cobra.Command {
	var w where
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a withdrawal be wrongly declined for want of a key",
		Long: `Run one load of bank accounts twice, without a key and with one, and show an account whose withdrawal
was wrongly declined. It uses real Kafka if it can, and otherwise the embedded cluster, and says which.`,
		Example: `  orderbench demo
  orderbench demo --cluster embedded --out runs/demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseUsed(out); err != nil {
				return err
			}
			story, err := demo(cmd, w, out)
			if story != nil {
				err = errors.Join(err, story.WriteText(cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout())))
			}
			return err
		},
	}
	w.addFlags(cmd, "")
	cmd.Flags().StringVar(&out, "out", "", "save both runs in this new directory")
	return cmd
}

func demoScenario(key string) (*scenario.Scenario, error) {
	var in scenario.Input
	for _, set := range []string{
		"name=demo", "duration=8s", "cluster.brokers=1", "topic.partitions=6", "workload.rate=3000", "workload.entities=2000",
		"workload.skew=uniform", "workload.size=100", "workload.key=" + key, "app.members=3", "app.handler=exp(800us)", "app.sink=ledger",
	} {
		in.Sets = append(in.Sets, override("demo", "", set))
	}
	return scenario.Load(in)
}

func demo(cmd *cobra.Command, w where, out string) (story *reports.Document, err error) {
	catchSignals(cmd)
	ctx, p := cmd.Context(), newProgress(cmd.ErrOrStderr())
	defer p.clear()
	provider, err := demoProvider(cmd, w, p)
	if err != nil {
		return nil, err
	}
	dir, err := makeOutDir(out)
	if err != nil {
		return nil, err
	}
	defer dir.close()
	series := trial.NewSeries(provider, buildVersion(), p)
	defer func() { err = errors.Join(err, series.Close()) }()

	var results []*reports.Result
	for _, arm := range []struct{ name, key string }{{"unkeyed", "none"}, {"keyed", "entity"}} {
		s, err := demoScenario(arm.key)
		if err != nil {
			return nil, err
		}
		p.Event("running the " + arm.name + " load")
		result, err := series.Run(ctx, s, filepath.Join(dir.path, arm.name), nil)
		if err != nil {
			return nil, err
		}
		if len(result.Premises) > 0 {
			return result.Verdicts(), verdictError(reports.Inconclusive)
		}
		results = append(results, result)
	}

	unkeyed, keyed := results[0], results[1]
	declines := unkeyed.Ledger["wrong_declines"].Examples
	if len(declines) == 0 {
		p.Event("no withdrawal happened to overtake its refund this time")
		return reports.Demo(unkeyed, keyed, nil), verdictError(reports.Inconclusive)
	}
	saved, err := history.Open(filepath.Join(dir.path, "keyed"))
	if err != nil {
		return nil, err
	}
	twin := judge.Twin(&saved.Run, saved, declines[0])
	return reports.Demo(unkeyed, keyed, &twin), verdict(keyed.Verdict)
}

// demoProvider is the only place that falls back from one kind of cluster to another, and only if the
// user asked for nothing in particular.
func demoProvider(cmd *cobra.Command, w where, p *progress) (*cluster.Provider, error) {
	free := w.kind == "" && w.image == "" && os.Getenv("ORDERBENCH_IMAGE") == ""
	if w.kind == "" {
		w.kind = cluster.Containers
	}
	provider, err := w.provider(cmd, p)
	if err == nil || !free || cmd.Context().Err() != nil {
		return provider, err
	}
	p.Event(fmt.Sprintf("using the embedded, simulated cluster, as real Kafka cannot run here: %v", err))
	w.kind = cluster.Embedded
	return w.provider(cmd, p)
}
