package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/workloads/keys"
)

// Keys is what a sample of keys would do. Its own fields are those of the first candidate column.
type Keys struct {
	keys.Analysis
	Form    string          `json:"read_as"`
	Columns []keys.Analysis `json:"columns,omitempty"` // every candidate, if there are several
}

// NewKeys gathers the analyses of a sample's columns.
func NewKeys(form string, columns []keys.Analysis) *Keys {
	k := &Keys{Analysis: columns[0], Form: form}
	if len(columns) > 1 {
		k.Columns = columns
	}
	return k
}

// WriteJSON writes the analysis for programs.
func (k *Keys) WriteJSON(w io.Writer) error { return writeJSON(w, k) }

// Document is the analysis for people.
func (k *Keys) Document() *Document {
	first := k.Layouts[0]
	d := &Document{Headline: fmt.Sprintf("%s, read as %s.", Count(k.Records, "record"), k.Form)}
	columns := k.Columns
	if columns == nil {
		columns = []keys.Analysis{k.Analysis}
		d.Headline += fmt.Sprintf(" With %s over %s, the busiest partition gets %s, so up to %s can be kept busy.",
			Count(k.Distinct, "distinct key"), Count(first.Partitions, "partition"), percent(first.Busiest), Count(first.Useful, "consumer"))
	}

	const sideBySide = 4 // more would not fit
	for some := range slices.Chunk(columns, sideBySide) {
		d.add(candidatesBlock(some))
	}
	var notes []string
	for _, a := range columns {
		of := ""
		if len(columns) > 1 {
			of = " of " + a.Column
		}
		d.add(hottestBlock(a, of))
		if len(a.Layouts) > 1 {
			d.add(layoutsBlock(a, of))
		}
		d.add(sharesBlock(a, of))
		for _, note := range a.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	d.add(Block{Title: "Notes", Items: notes})
	return d
}

func candidatesBlock(columns []keys.Analysis) Block {
	first := columns[0].Layouts[0]
	table := newTable("")
	for _, a := range columns {
		table.Header = append(table.Header, ">"+a.Column)
	}
	row := func(name string, cell func(keys.Analysis, keys.Layout) string) {
		cells := []string{name}
		for _, a := range columns {
			cells = append(cells, cell(a, a.Layouts[0]))
		}
		table.add(cells...)
	}
	row("Distinct keys", func(a keys.Analysis, _ keys.Layout) string { return Number(a.Distinct) })
	row("Records with no key", func(a keys.Analysis, _ keys.Layout) string { return Number(a.Null) })
	row("Records with an empty key", func(a keys.Analysis, _ keys.Layout) string { return Number(a.Empty) })
	row("Busiest partition's share", func(_ keys.Analysis, l keys.Layout) string { return percent(l.Busiest) })
	row("Empty partitions", func(_ keys.Analysis, l keys.Layout) string { return Number(l.Unused) })
	row("Useful consumers", func(_ keys.Analysis, l keys.Layout) string { return Number(l.Useful) })
	if first.Ceiling > 0 {
		row("Ceiling, records a second", func(_ keys.Analysis, l keys.Layout) string { return figure(l.Ceiling) })
	}
	if first.Split != nil {
		row("Entities split over partitions", func(a keys.Analysis, l keys.Layout) string { return Number(*l.Split) + " of " + Number(a.Entities) })
	}
	for _, other := range slices.Sorted(maps.Keys(columns[0].Clients)) {
		row("Keys that "+other+" would move", func(a keys.Analysis, _ keys.Layout) string { return percent(a.Clients[other].Keys) })
	}
	return Block{Title: fmt.Sprintf("On %s, placed by %s", Count(first.Partitions, "partition"), first.Partitioner), Table: table}
}

func hottestBlock(a keys.Analysis, of string) Block {
	table := newTable("Key", ">Records", ">Share", ">Partition")
	for _, h := range a.Hottest[:min(len(a.Hottest), 5)] {
		table.add(fmt.Sprintf("%.200s", h.Key), Number(h.Records), percent(h.Share), strings.Replace(fmt.Sprint(h.Partition), "-1", "any", 1))
	}
	return Block{Title: "Hottest keys" + of, Table: table}
}

func layoutsBlock(a keys.Analysis, of string) Block {
	table := newTable("Client", ">Partitions", ">Busiest", ">Empty", ">Useful", ">Ceiling/s", ">Keys moved", ">Split")
	for _, l := range a.Layouts {
		ceiling, split := "-", "-"
		if l.Ceiling > 0 {
			ceiling = figure(l.Ceiling)
		}
		if l.Split != nil {
			split = Number(*l.Split)
		}
		table.add(l.Partitioner, Number(l.Partitions), percent(l.Busiest), Number(l.Unused), Number(l.Useful), ceiling, percent(l.Moved.Keys), split)
	}
	return Block{Title: "Layouts" + of + ", with moves counted from the first", Table: table}
}

func sharesBlock(a keys.Analysis, of string) Block {
	l := a.Layouts[0]
	b := Block{Title: "Partitions" + of, Table: newTable(">Partition", ">Records", ">Share", "")}
	order := make([]int, l.Partitions)
	for p := range order {
		order[p] = p
	}
	if len(order) > maxRows {
		b.Title += ", the busiest first"
		slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(l.Records[y], l.Records[x]) })
	}
	return capped(b, order, func(p int) []string {
		share := float64(l.Records[p]) / float64(a.Records)
		return []string{fmt.Sprint(p), Number(l.Records[p]), percent(share), strings.Repeat("#", int(40*share/l.Busiest+0.5))}
	})
}
