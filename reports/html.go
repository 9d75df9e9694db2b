package reports

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

//go:embed page.html
var page string

// WriteHTML writes the document as one file with no script, which needs no network.
func (d *Document) WriteHTML(w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{
		"svg":     Chart.svg,
		"names":   func(t *Table) []string { names, _ := t.columns(); return names },
		"figures": func(t *Table) []bool { _, figures := t.columns(); return figures },
	}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*Document
		Title string
	}{d, d.title()})
}

// svg draws the chart. The library escapes all text, so its output is safe to put in a page.
func (c Chart) svg() (template.HTML, error) {
	canvas := vgsvg.New(10*vg.Inch, vg.Length(c.inches)*vg.Inch)
	p := newPlot()
	if err := c.draw(p); err != nil {
		return "", err
	}
	p.Draw(draw.Crop(draw.New(canvas), 0, -vg.Inch/6, 0, -vg.Inch/12))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return template.HTML(out.Bytes()[max(bytes.Index(out.Bytes(), []byte("<svg")), 0):]), err
}
