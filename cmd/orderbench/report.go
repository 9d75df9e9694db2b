package main

import (
	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/trial"
)

func reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Print the full report of a saved run",
		Long:  "Print the full report of a saved run. It exits 0 whatever the verdict; check is the command that judges.",
		Example: `  orderbench report runs/tonight
  orderbench report runs/tonight --format html > tonight.html`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: directories,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := trial.Open(args[0])
			if err != nil {
				return badInput(err)
			}
			return write(cmd, format, result)
		},
	}
	formatFlag(cmd, &format)
	return cmd
}
