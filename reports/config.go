package reports

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/orderbench/orderbench/internal/config"
)

// Config is the review of some configuration files.
type Config struct {
	*config.Review
	Files    []string `json:"files"`
	Profiles []string `json:"-"`
}

// WriteJSON writes every value, defaults included.
func (c Config) WriteJSON(w io.Writer) error { return writeJSON(w, c) }

// Document has the risks first.
func (c Config) Document() *Document {
	d := &Document{Headline: fmt.Sprintf("%s to order or delivery. Client: %s, because %s.", Count(len(c.Risks), "risk"), c.Client, c.Why)}
	if len(c.Unjudged) > 0 {
		d.Headline += " These could not be judged, and may hide more: " + strings.Join(c.Unjudged, ", ") + "."
	}
	risks := Block{Title: "Risks"}
	for _, r := range c.Risks {
		risks.Items = append(risks.Items, fmt.Sprintf("%s: %s Fix: %s.", r.Scenario, r.Why, r.Fix))
	}
	if len(c.Risks) > 0 {
		args := []string{"orderbench", "run", c.Risks[0].Scenario}
		for _, file := range c.Files {
			args = append(args, "--config", file)
		}
		if len(c.Profiles) > 0 {
			args = append(args, "--profile", strings.Join(c.Profiles, ","))
		}
		risks.Text, risks.Code = []string{"Each is named for the built-in scenario that shows it, as in:"}, []string{shellquote.Join(args...)}
	}
	d.add(risks)
	unused := Block{Title: "Not applied"}
	for _, r := range c.NotApplied {
		unused.Items = append(unused.Items, fmt.Sprintf("%s (%s), %s: %s", r.Key, r.Source, r.Status, r.Why))
	}
	d.add(unused)
	d.add(valuesBlock("Producer", c.Producer))
	d.add(valuesBlock("Consumer", c.Consumer))
	d.add(valuesBlock("Application", c.App))
	d.add(Block{Title: "Notes", Items: c.Notes})
	return d
}

// valuesBlock has what was written before the defaults, and gives each reason once.
func valuesBlock(title string, values map[string]config.Value) Block {
	b := Block{Title: title, Table: newTable("Property", "Value", "From", "Status")}
	var reasons []string
	names := map[string][]string{}
	for _, defaults := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if v := values[name]; defaults == (v.Source == config.Source{}.String()) {
				b.Table.add(name, v.Value, filepath.Base(v.Source), string(v.Status))
				if reason := string(v.Status) + ", " + v.Why; v.Why != "" {
					if names[reason] = append(names[reason], name); len(names[reason]) == 1 {
						reasons = append(reasons, reason)
					}
				}
			}
		}
	}
	for _, reason := range reasons {
		b.Items = append(b.Items, strings.Join(names[reason], ", ")+": "+reason)
	}
	return b
}
