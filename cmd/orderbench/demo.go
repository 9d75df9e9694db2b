package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/scenario"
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
	choiceFlag(cmd, &w.kind, "cluster", "", "where Kafka runs", cluster.Containers, cluster.Embedded)
	w.addImageFlags(cmd)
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
	unkeyedLoad, err1 := demoScenario("none")
	keyedLoad, err2 := demoScenario("entity")
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	site, err := prepare(cmd, anywhere{w}, out, unkeyedLoad, keyedLoad)
	if err != nil {
		return nil, err
	}
	defer site.close()
	p, dir, series := site.progress, site.dir, site.series()
	defer func() { err = errors.Join(err, series.Close()) }()

	var results []*reports.Result
	for i, name := range []string{"unkeyed", "keyed"} {
		p.Event("running the " + name + " load")
		result, err := series.Run(cmd.Context(), []*scenario.Scenario{unkeyedLoad, keyedLoad}[i], filepath.Join(dir.path, name), nil)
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

// anywhere is the only chooser that falls back from one kind of cluster to another, and only if the
// user asked for nothing in particular.
type anywhere struct{ where }

func (a anywhere) provider(cmd *cobra.Command, p *progress) (*cluster.Provider, error) {
	w := a.where
	free := w.kind == "" && w.chosenImage() == ""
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
