package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/testcontainers"
)

func cleanCommand() *cobra.Command {
	var dryRun, kept bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove the containers, volumes and networks of runs that were killed",
		Long:  "Remove the containers, volumes and networks of runs that were killed. Live runs, and those of other hosts, are left alone.",
		Example: `  orderbench clean --dry-run
  orderbench clean --kept`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			engine, err := testcontainers.Connect(cmd.Context())
			if err != nil {
				return err
			}
			defer engine.Close()
			leftovers, err := engine.Leftovers(cmd.Context())
			out := cmd.OutOrStdout()
			if err == nil && len(leftovers) == 0 {
				fmt.Fprintln(out, "Nothing is left over.")
			}
			for _, l := range leftovers {
				switch {
				case l.Kept && !kept:
					fmt.Fprintf(out, "%s was kept on purpose; --kept removes it\n", l.Name)
				case dryRun:
					fmt.Fprintln(out, "would remove", l.Name)
				default:
					failed := engine.Remove(cmd.Context(), l.Name)
					if err = errors.Join(err, failed); failed == nil {
						fmt.Fprintln(out, "removed", l.Name)
					}
				}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	cmd.Flags().BoolVar(&kept, "kept", false, "also remove clusters that were kept with --keep")
	return cmd
}
