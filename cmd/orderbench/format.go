package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/reports"
)

func formatFlag(cmd *cobra.Command, to *string) {
	choiceFlag(cmd, to, "format", "table", "what to print", "table", "json")
}

// data is a result that programs can read.
type data interface{ WriteJSON(io.Writer) error }

// write prints the document for people, or the result for programs.
func write(w io.Writer, format string, r data, d *reports.Document) error {
	if format == "json" {
		return r.WriteJSON(w)
	}
	return d.WriteText(w, wantsColour(w))
}
