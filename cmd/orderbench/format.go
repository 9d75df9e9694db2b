package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/reports"
)

func formatFlag(cmd *cobra.Command, to *string) {
	choiceFlag(cmd, to, "format", "table", "what to print", reports.Formats()...)
}

func write(cmd *cobra.Command, format string, r reports.Report) error {
	return reports.Write(cmd.OutOrStdout(), format, r, wantsColour(cmd.OutOrStdout()))
}

// conclude prints a report even if the harness failed, and gives that failure, or else the verdict.
func conclude(cmd *cobra.Command, format string, r reports.Report, v reports.Verdict, failure error) error {
	if err := errors.Join(failure, write(cmd, format, r)); err != nil {
		return err
	}
	return verdict(v)
}

// briefFormatFlag is for the commands that print only a table or JSON.
func briefFormatFlag(cmd *cobra.Command, to *string) {
	choiceFlag(cmd, to, "format", "table", "what to print", "table", "json")
}

func writeBrief(cmd *cobra.Command, format string, asJSON func(io.Writer) error, d *reports.Document) error {
	if format == "json" {
		return asJSON(cmd.OutOrStdout())
	}
	return d.WriteText(cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout()))
}
