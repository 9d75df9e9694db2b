package reports

import (
	"io"
	"regexp"
	"strings"
)

// markup is what Markdown could act on. An underscore within a word is left alone, as Markdown does.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&#~$@]|\\b_|_\\b|://|www\\.|^[-+=]|^\\d+[.)] ")

// literal makes text show as it is in GitHub's Markdown, with no link, mention or markup made of it.
func literal(text string) string {
	return markup.ReplaceAllStringFunc(strings.TrimSpace(plain(text)), func(match string) string {
		switch {
		case match == "@", match == "#": // escaping does not stop a mention or a reference
			return `\` + match + "&#8203;"
		case match == "://":
			return "&#8203;://"
		case match == "www.":
			return "www&#8203;."
		case len(match) > 1:
			return match[:len(match)-2] + `\` + match[len(match)-2:]
		}
		return `\` + match
	})
}

// WriteMarkdown writes the document for a pull request or a job summary.
func (d *Document) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	paragraphs := func(prefix string, texts ...string) {
		for _, text := range texts {
			out.WriteString(prefix + literal(text) + "\n\n")
		}
	}
	paragraphs("## ", d.title())
	for _, b := range d.Blocks {
		if b.Title != "" {
			paragraphs("### ", b.Title)
		}
		paragraphs("", b.Lead...)
		if b.Table != nil {
			b.Table.writeMarkdown(&out)
		}
		for _, item := range b.Items {
			out.WriteString("- " + literal(item) + "\n")
		}
		if len(b.Items) > 0 {
			out.WriteString("\n")
		}
		paragraphs("", b.Text...)
		for _, line := range b.Code {
			out.WriteString("    " + plain(line) + "\n\n")
		}
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func (t *Table) writeMarkdown(out *strings.Builder) {
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + literal(cell) + " ")
		}
		out.WriteString("|\n")
	}
	names, figures := t.columns()
	row(names)
	for _, right := range figures {
		out.WriteString(map[bool]string{false: "|---", true: "|--:"}[right])
	}
	out.WriteString("|\n")
	for _, cells := range t.Rows {
		row(cells)
	}
	out.WriteString("\n")
}
