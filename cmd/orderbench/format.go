package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/reports"
)

func formatFlag(cmd *cobra.Command, to *string) {
	choiceFlag(cmd, to, "format", "table", "what to print", "table", "json")
}

// writeResult prints a run: the document for people, or the result for programs.
func writeResult(w io.Writer, format string, r *reports.Result, d *reports.Document) error {
	if format == "json" {
		return r.WriteJSON(w)
	}
	return d.WriteText(w, wantsColour(w))
}
