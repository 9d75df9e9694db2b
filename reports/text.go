package reports

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"
)

// width is the most columns that a line of a text report takes.
const width = 100

// WriteText writes the document for a terminal.
func (d *Document) WriteText(w io.Writer, colour bool) error {
	var out bytes.Buffer
	paint := func(code, text string) string {
		if !colour {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	if d.Verdict != "" {
		word := strings.ToUpper(string(d.Verdict))
		code := map[Verdict]string{Pass: "1;32", Fail: "1;31", Inconclusive: "1;33"}[d.Verdict]
		out.WriteString(paint(code, word) + strings.TrimPrefix(wrap(d.title(), "", ""), word))
	} else if d.Headline != "" {
		out.WriteString(wrap(d.Headline, "", ""))
	}
	for _, b := range d.Blocks {
		if out.Len() > 0 {
			out.WriteString("\n")
		}
		if b.Title != "" {
			out.WriteString(paint("1", strings.TrimSuffix(wrap(b.Title, "", ""), "\n")) + "\n")
		}
		for _, p := range b.Lead {
			out.WriteString(wrap(p, "", ""))
		}
		if b.Table != nil {
			if err := b.Table.writeText(&out); err != nil {
				return err
			}
		}
		for _, item := range b.Items {
			out.WriteString(wrap(item, "- ", "  "))
		}
		for _, p := range b.Text {
			out.WriteString(wrap(p, "", ""))
		}
		for _, line := range b.Code {
			out.WriteString("    " + plain(line) + "\n")
		}
	}
	_, err := w.Write(out.Bytes())
	return err
}

// plain keeps users' text from moving the cursor or recolouring a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// fold fills lines of at most limit columns, splitting a word only if it is longer than a line.
func fold(text string, limit int) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(plain(text)) {
		if line != "" && twwidth.Width(line)+1+twwidth.Width(word) <= limit {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		line = ""
		for _, r := range word {
			if twwidth.Width(line+string(r)) > limit {
				lines, line = append(lines, line), ""
			}
			line += string(r)
		}
	}
	return append(lines, line)
}

func wrap(text, first, rest string) string {
	return first + strings.Join(fold(text, width-len(first)), "\n"+rest) + "\n"
}

func (t *Table) writeText(w io.Writer) error {
	names, figures := t.columns()
	rows := append([][]string{names}, t.Rows...)
	align, widths := make(tw.Alignment, len(t.Header)), make([]int, len(t.Header))
	for c := range t.Header {
		if align[c] = tw.AlignLeft; figures[c] {
			align[c] = tw.AlignRight
		}
		for _, row := range rows {
			widths[c] = max(widths[c], twwidth.Width(plain(row[c])), 1)
		}
	}
	// Only the widest columns give way, so that figures are never split.
	for room := width - 3*len(widths) - 1; sum(widths) > room && slices.Max(widths) > 1; {
		widths[slices.Index(widths, slices.Max(widths))]--
	}

	table := tablewriter.NewTable(w, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithAlignment(align),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone))
	for i, row := range rows {
		cells := make([]string, len(row))
		for c := range row {
			cells[c] = strings.Join(fold(row[c], widths[c]), "\n")
		}
		if i == 0 {
			table.Header(cells)
		} else if err := table.Append(cells); err != nil {
			return err
		}
	}
	return table.Render()
}

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}
