package reports

import (
	"io"
	"slices"
)

// Health is how one check of the machine came out.
type Health string

// The outcomes of a check.
const (
	Fit      Health = "ok"
	Doubtful Health = "warning"
	Unfit    Health = "failed"
)

// Checkup is one check of the machine.
type Checkup struct {
	Name   string `json:"name"`
	Status Health `json:"status"`
	Found  string `json:"found"`
	Remedy string `json:"remedy,omitempty"`
}

// Doctor is every check.
type Doctor struct {
	Checks []Checkup `json:"checks"`
}

// Add adds a check. The remedy is kept only if one is needed.
func (d *Doctor) Add(name string, status Health, found, remedy string) {
	if status == Fit {
		remedy = ""
	}
	d.Checks = append(d.Checks, Checkup{name, status, found, remedy})
}

// Ready reports whether no check failed.
func (d *Doctor) Ready() bool {
	return !slices.ContainsFunc(d.Checks, func(c Checkup) bool { return c.Status == Unfit })
}

// WriteJSON writes the checks.
func (d *Doctor) WriteJSON(w io.Writer) error { return writeJSON(w, d) }

// Document is a table, with the remedies below it.
func (d *Doctor) Document() *Document {
	b := Block{Table: newTable("Check", "Status", "Found")}
	for _, c := range d.Checks {
		if b.Table.add(c.Name, string(c.Status), c.Found); c.Remedy != "" {
			b.Items = append(b.Items, c.Name+": "+c.Remedy)
		}
	}
	return &Document{Blocks: []Block{b}}
}
