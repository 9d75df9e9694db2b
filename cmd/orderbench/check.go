package main

import (
	"maps"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/scenario"
)

func checkCommand() *cobra.Command {
	var format string
	var sets []scenario.Override
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Judge a saved run again from its history, and exit with the verdict",
		Example: `  orderbench check runs/tonight
  orderbench check runs/tonight --set 'expect.latency.p99=< 500ms' --format json`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: directories,
		RunE: func(cmd *cobra.Command, args []string) error {
			saved, err := history.Open(args[0])
			if err != nil {
				return badInput(err)
			}
			var changed map[string]string
			if changed, err = scenario.Expectations(sets); err != nil {
				return err
			}
			if saved.Expect != nil {
				maps.Copy(saved.Expect, changed)
			}
			result := judge.Judge(&saved.Run, saved, check.AllEntities)
			if err := writeBrief(cmd, format, result.WriteJSON, result.Verdicts()); err != nil {
				return err
			}
			return verdict(result.Verdict)
		},
	}
	cmd.Flags().Var(overrideValue{&sets, "set", "", "key=value"}, "set", "judge by another expectation, as in expect.duplicated=any (repeatable)")
	briefFormatFlag(cmd, &format)
	return cmd
}

func directories(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
