package config

import (
	"cmp"
	"os"
	"strings"
)

// maxExpansions bounds placeholders within placeholders, which could otherwise go on for ever.
const maxExpansions = 200

// expander fills in ${...}.
type expander struct {
	// split parts the inside of a placeholder into a name and any default.
	split  func(inside string) (name, fallback string, hasFallback bool)
	lookup func(name string) (value string, ok bool)

	expansions int
	missing    string
}

// environment is for plain files, which are filled in by a shell or by Kafka's provider for it.
func environment() expander {
	return expander{
		split:  func(inside string) (string, string, bool) { return strings.Cut(inside, ":-") },
		lookup: func(name string) (string, bool) { return os.LookupEnv(strings.TrimPrefix(name, "env:")) },
	}
}

// resolve gives the text with its placeholders filled in, and the first that could not be.
func (x expander) resolve(text string) (value, missing string) {
	value = x.expand(text)
	return value, x.missing
}

func (x *expander) expand(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		end := closingBrace(rest)
		if !found || end < 0 {
			return out.String() + text
		}
		name, fallback, hasFallback := x.split(rest[:end])
		value, ok := x.lookup(name)
		if !ok {
			value = fallback
		}
		if x.expansions++; (ok || hasFallback) && x.expansions <= maxExpansions && out.Len() <= MaxFileSize {
			value = x.expand(value)
		} else {
			value = "${" + name + "}"
			x.missing = cmp.Or(x.missing, value)
		}
		out.WriteString(before + value)
		text = rest[end+1:]
	}
}

func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}
