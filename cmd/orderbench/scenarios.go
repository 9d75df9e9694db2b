package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

func scenariosCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scenarios [NAME]",
		Short: "List the built-in scenarios, or print one as a file to start from",
		Example: `  orderbench scenarios
  orderbench scenarios retry-reorder > mine.yaml`,
		Args: cobra.MaximumNArgs(1), ValidArgs: scenario.Catalogue(),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			if len(args) == 1 {
				text, err := scenario.Entry(args[0])
				if err != nil {
					return badInput(fmt.Errorf("%s: %w", args[0], err))
				}
				_, err = out.Write(text)
				return err
			}

			table := &reports.Table{Header: []string{"Name", "Shows", "What happens"}}
			for _, name := range scenario.Catalogue() {
				s, err := scenario.Load(scenario.Input{Source: name, BuiltIn: true})
				if err != nil {
					return err
				}
				shows := strings.Trim(s.Shows.Finding+", "+s.Shows.Cause, ", ")
				table.Rows = append(table.Rows, []string{name, shows, s.About})
			}
			list := reports.Document{Blocks: []reports.Block{{
				Table: table, Text: []string{"orderbench run NAME shows the failure; add --fixed to see its fix pass under the same faults."},
			}}}
			return list.WriteText(out, wantsColour(out))
		},
	}
}
