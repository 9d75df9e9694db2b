package reports

import (
	"encoding/csv"
	"io"
	"math"
	"regexp"
	"strconv"
)

var (
	formula = regexp.MustCompile(`^\s*[-=+@]`)
	decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
)

// exact writes a figure for a program to read.
func exact(v float64) string { return strconv.FormatFloat(math.Round(v*1e6)/1e6, 'f', -1, 64) }

// writeCSV puts an apostrophe before any text that a spreadsheet would run as a formula.
func (t *Table) writeCSV(w io.Writer) error {
	rows := [][]string{t.Header}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = plain(cell); formula.MatchString(cells[i]) && !decimal.MatchString(cell) {
				cells[i] = "'" + cells[i]
			}
		}
		rows = append(rows, cells)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
