package main

import (
	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/trial"
)

func mergeCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Make one result of the shards of a run",
		Long: `Judge each shard again from its history, add their counts and histograms, and exit with the worst
verdict. A shard that is missing, doubled or of another scenario makes it inconclusive. A directory
that is not a run stands for the runs in it.`,
		Example: `  orderbench merge results/shard-0 results/shard-1 results/shard-2
  orderbench merge results --format json > result.json`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: directories,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := trial.Merge(args)
			if err != nil {
				return badInput(err)
			}
			return conclude(cmd, format, result, result.Verdict, nil)
		},
	}
	formatFlag(cmd, &format)
	return cmd
}
