package reports

import (
	"fmt"
	"io"
)

// Report is a result that can be written in every format.
type Report interface {
	Document() *Document
	WriteJSON(io.Writer) error
	Cases() []Case // for JUnit
	Rows() *Table  // for CSV
}

// Formats are the names that Write takes.
func Formats() []string { return []string{"table", "json", "markdown", "junit", "csv", "html"} }

// Write writes a report in the named format. Only a table has colour.
func Write(w io.Writer, format string, r Report, colour bool) error {
	switch format {
	case "table":
		return r.Document().WriteText(w, colour)
	case "json":
		return r.WriteJSON(w)
	case "markdown":
		return r.Document().WriteMarkdown(w)
	case "junit":
		return writeJUnit(w, r.Cases())
	case "csv":
		return r.Rows().writeCSV(w)
	case "html":
		return r.Document().WriteHTML(w)
	}
	return fmt.Errorf("there is no format called %q", format)
}
