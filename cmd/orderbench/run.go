package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

func runCommand() *cobra.Command {
	var in scenario.Input
	var w where
	var out, format string
	var keep bool
	cmd := &cobra.Command{
		Use:   "run [SCENARIO]",
		Short: "Run one scenario: a file, a catalogue name, or the defaults",
		Example: `  orderbench run --skew 'zipf(1.1)' --fault kill-broker@10s --fault crash-consumer@20s
  orderbench run --key none --cluster embedded --duration 5s
  orderbench run --set producer.enable.idempotence=false --fault stop-broker@10s
  orderbench run retry-reorder --fixed
  orderbench run --config application.yml --profile prod --fault kill-broker@10s
  orderbench run --cluster external --brokers kafka-1:9093 --config staging.properties
  orderbench run payments.yaml --chaos --out runs/tonight --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in = w.on(in, args...)
			s, err := scenario.Load(in)
			if keep && in.Embedded {
				err = errors.Join(err, badInput(errors.New("--keep cannot keep the embedded cluster, which ends with the process")))
			}
			if err = errors.Join(err, refuseUsed(out)); err != nil {
				return err
			}
			result, err := runOnce(cmd, s, w, out, keep)
			if result == nil {
				return err
			}
			return conclude(cmd, format, result, result.Verdict, err)
		},
	}
	scenarioFlags(cmd, &in)
	cmd.Flags().BoolVar(&in.Fixed, "fixed", false, "apply the scenario's fix")
	w.addFlags(cmd)
	cmd.Flags().BoolVar(&keep, "keep", false, "leave the topic and the cluster up, for later runs to reuse")
	cmd.Flags().Var(shardValue{&in.Shard}, "shard", "run one of N equal parts of the load on an external cluster, counting from 0")
	cmd.Flags().StringVar(&out, "out", "", "save the result, the history and the scenario in this new directory")
	formatFlag(cmd, &format)
	return cmd
}

// runOnce gives a scenario a cluster. There may be a result even if there is an error.
func runOnce(cmd *cobra.Command, s *scenario.Scenario, w where, out string, keep bool) (result *reports.Result, err error) {
	site, err := prepare(cmd, w, out, s)
	if err != nil {
		return nil, err
	}
	defer site.close()
	ctx, p, provider, dir := cmd.Context(), site.progress, site.provider, site.dir
	c, err := provider.Start(ctx, s, keep, p.Phase)
	if err != nil {
		return nil, orInterrupted(ctx, err)
	}
	// On a cluster of its own the topic either stays with the cluster or goes with it.
	o := run.Options{Dir: dir.path, Keep: keep || !c.Lasts, Version: buildVersion(), Observer: p}
	stays := false
	result, err = trial.Run(ctx, s, c, o, func(recorded bool) error {
		if stays = keep && recorded && (ctx.Err() == nil || c.Lasts); stays && !c.Lasts {
			return nil
		}
		p.Phase("tear down")
		return c.Close()
	})
	if stays && s.External {
		p.Event(fmt.Sprintf("kept topic %s and its group; its records expire, and the topic is yours to delete", result.Topic))
	} else if stays {
		p.Event(fmt.Sprintf("kept topic %s at %s; later runs reuse the cluster, and orderbench clean --kept removes it", result.Topic, c.Bootstrap))
	}
	return result, err
}
