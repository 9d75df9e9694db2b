package reports

import "strings"

// Document is a report apart from its format. Every report for people is built as one, and each
// format renders it, so that all of them say the same.
type Document struct {
	Verdict  Verdict // "" if it gives none
	Headline string
	Blocks   []Block
}

// Block is a titled part of a document. Its parts appear in the order of its fields.
type Block struct {
	Title  string
	Lead   []string // paragraphs
	Table  *Table
	Charts []Chart  // in HTML only
	Items  []string // a list
	Text   []string // paragraphs
	Code   []string // commands, never wrapped
}

// Table is rows of text under a header. A header that starts with > is over a column of figures.
type Table struct {
	Header []string
	Rows   [][]string
}

func newTable(header ...string) *Table { return &Table{Header: header} }

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// columns are the names in the header, and which of them are over figures.
func (t *Table) columns() (names []string, figures []bool) {
	for _, h := range t.Header {
		name, right := strings.CutPrefix(h, ">")
		names, figures = append(names, name), append(figures, right)
	}
	return names, figures
}

// title is the verdict and the headline together.
func (d *Document) title() string {
	if d.Verdict == "" {
		return d.Headline
	}
	return strings.ToUpper(string(d.Verdict)) + ": " + d.Headline
}

func (d *Document) add(b Block) {
	if b.Table != nil && len(b.Table.Rows) == 0 {
		b.Table = nil
	}
	if b.Table != nil || len(b.Lead)+len(b.Items)+len(b.Text)+len(b.Code) > 0 {
		d.Blocks = append(d.Blocks, b)
	}
}
