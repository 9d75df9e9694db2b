package keys

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// headerSearch is how many rows of title may stand above a table's header.
const headerSearch = 20

// heading is where a table's header is, and where the wanted columns are in it.
type heading struct {
	separator rune
	line      int
	cells     []string
	columns   []int
}

func newTableReader(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

// findHeading looks for the widest row that names every wanted column, under each usual separator.
func findHeading(head []byte, o Options) (best heading, err error) {
	var widest []string
	for _, separator := range ",\t;|" {
		rows := newTableReader(bytes.NewReader(head), separator)
		for range headerSearch {
			cells, err := rows.Read()
			if err == io.EOF {
				break
			} else if err != nil || isBlank(cells) {
				continue
			}
			if len(cells) > len(widest) {
				widest = cells
			}
			h := heading{separator: separator, cells: cells}
			h.line, _ = rows.FieldPos(0)
			for _, name := range o.wanted() {
				h.columns = append(h.columns, columnOf(name, cells, o.NoHeader))
			}
			if !slices.Contains(h.columns, -1) {
				if len(cells) > len(best.cells) {
					best = h
				}
				break
			}
		}
	}
	switch {
	case widest == nil:
		return best, errors.New("it holds no keys")
	case len(o.Columns) == 0 && (len(widest) > 1 || o.Entity != ""):
		return best, fmt.Errorf("name the key with --column; the table has %s", list(widest))
	case len(o.Columns) == 0:
		best.columns = []int{0}
	case best.cells == nil && o.NoHeader:
		return best, fmt.Errorf("with --no-header, columns go by number, from 1 to %d", len(widest))
	case best.cells == nil:
		return best, fmt.Errorf("no header has %s; the table has %s (with no header, use --no-header and numbers)", list(o.wanted()), list(widest))
	}
	for _, c := range best.columns {
		if name := strings.TrimSpace(best.cells[c]); !o.NoHeader &&
			slices.ContainsFunc(best.cells[c+1:], func(cell string) bool { return strings.TrimSpace(cell) == name }) {
			return best, atLine(best.line, "two columns are called %q", name)
		}
	}
	return best, nil
}

func columnOf(name string, cells []string, byNumber bool) int {
	if byNumber {
		if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(cells) {
			return n - 1
		}
		return -1
	}
	if exact := slices.Index(cells, name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// readTable reads columns of a CSV or TSV file. An empty cell is an empty key, and NULL is no key.
func (s *Sample) readTable(in io.Reader, head []byte, o Options) error {
	h, err := findHeading(head, o)
	if err != nil {
		return err
	}
	if len(o.Columns) == 0 {
		if o.Columns = []string{"1"}; !o.NoHeader {
			o.Columns[0] = h.cells[0]
			s.Notes = append(s.Notes, "the first row was taken as a header; --no-header makes it a key")
		}
	}
	s.start(o.Columns, o.Entity)
	cells, buffers := make([][]byte, len(h.columns)), make([][]byte, len(h.columns))
	for i := range buffers {
		buffers[i] = []byte{}
	}
	rows := newTableReader(in, h.separator)
	rows.ReuseRecord = true
	for last, totals := slices.Max(h.columns), false; ; {
		row, err := rows.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			if parse.StartLine < h.line {
				continue
			}
			return atLine(parse.StartLine, "%v", parse.Err)
		} else if err == io.EOF {
			if totals {
				s.Notes = append(s.Notes, "the last row looks like a total, and was counted as a record; remove it if it is one")
			}
			return nil
		} else if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		switch {
		case line < h.line, isBlank(row), !o.NoHeader && slices.Equal(row, h.cells):
			continue
		case len(row) <= last || (len(row) != len(h.cells) && !isBlank(row[min(len(row), len(h.cells)):])) || (len(row) == 1 && len(h.cells) > 1):
			return atLine(line, "this row has %d cells, and line %d has %d", len(row), h.line, len(h.cells))
		}
		totals = strings.EqualFold(row[0], "total") || strings.EqualFold(row[0], "sum")
		for i, c := range h.columns {
			buffers[i] = append(buffers[i][:0], row[c]...)
			if cells[i] = buffers[i]; row[c] == "NULL" || row[c] == `\N` {
				cells[i] = nil
			}
		}
		if err := s.add(line, cells, 1); err != nil {
			return err
		}
	}
}
