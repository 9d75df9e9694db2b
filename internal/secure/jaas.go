package secure

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/props"
)

const jaasValue = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s"';=]+`

var (
	jaasEntry  = regexp.MustCompile(`(?is)^\s*[\w.$]+\s+(?:required|requisite|sufficient|optional)((?:\s*[\w.$-]+\s*=\s*(?:` + jaasValue + `))*)\s*;\s*(?://.*)?$`)
	jaasOption = regexp.MustCompile(`(?s)([\w.$-]+)\s*=\s*(` + jaasValue + `)`)
	jaasEscape = regexp.MustCompile(`(?s)\\(.)`)
)

// parseJAAS gives the options of a login module. If the entry is malformed they are those that could
// be made out, so that they can still be kept secret.
func parseJAAS(text string) (options map[string]string, wellFormed bool) {
	options = map[string]string{}
	for _, m := range jaasOption.FindAllStringSubmatch(text, -1) {
		value := m[2]
		if value[0] == '"' || value[0] == '\'' {
			value = jaasEscape.ReplaceAllString(value[1:len(value)-1], "$1")
		}
		options[m[1]] = value
	}
	return options, jaasEntry.MatchString(text)
}

// SecretsIn lists the parts of a JAAS entry that are secret even when they appear alone.
func SecretsIn(entry string) (secrets []string) {
	options, _ := parseJAAS(entry)
	for name, value := range options {
		if props.Secret(name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// JAAS writes an entry.
func JAAS(module string, options map[string]string) string {
	entry, escape := module+" required", strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		entry += " " + name + `="` + escape.Replace(options[name]) + `"`
	}
	return entry + ";"
}
