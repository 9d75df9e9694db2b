package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/config"
	"github.com/orderbench/orderbench/internal/props"
)

// FromConfig gives a configuration's problems as a scenario's.
func FromConfig(problems []config.Problem) (all Problems) {
	for _, p := range problems {
		all = append(all, Problem{Origin: Origin{Source: p.File, Line: p.Line}, Cause: p.Cause})
	}
	return slices.Compact(all)
}

// importConfigs lays the user's client configuration over the scenario file.
func (l *loader) importConfigs() {
	if len(l.Configs) == 0 {
		if len(l.Profiles) > 0 {
			l.problems = append(l.problems, Problem{Origin: Origin{Source: "--profile"}, Cause: "needs a Spring Boot file, given with --config"})
		}
		return
	}
	im := config.Read(config.Options{Files: l.Configs, Client: l.askedClient(), Profiles: l.Profiles})
	l.problems = append(l.problems, FromConfig(im.Problems)...)
	l.imported = im
	l.Notes = append(l.Notes, fmt.Sprintf("client %s, because %s", im.Client, im.Why))
	l.Notes = append(l.Notes, im.Notes...)
	l.dropCatalogueSettings()

	all := []assignment{{Origin: Origin{Source: l.Configs[0]}, path: "client", value: string(im.Client)}}
	var idle []string
	for _, s := range im.Settings {
		switch path := s.Section + "." + s.Name; {
		case s.Section == "" || s.Status == config.Ignored:
		case s.Status == config.Irrelevant && s.Name != "transactional.id", props.IsConnection(s.Name) && !l.Input.External:
			idle = append(idle, s.Name)
		default:
			a := assignment{Origin: Origin{Source: s.File, Line: s.Line}, path: path, value: s.Value, imported: true}
			if s.Missing != "" {
				a.missing = s.Unresolved()
			}
			if s.Status == "" {
				all = append(all, a)
			}
			if s.Why != "" {
				l.Notes = append(l.Notes, fmt.Sprintf("%s (%s): %s", s.Key, s.Source, s.Why))
			}
		}
	}
	l.layer(all)
	for _, r := range im.Remarks() {
		if r.Status != config.Irrelevant {
			l.Notes = append(l.Notes, fmt.Sprintf("%s (%s) is not applied: %s", r.Key, r.Source, r.Why))
		}
	}
	if slices.Sort(idle); idle != nil {
		l.Notes = append(l.Notes, "not needed by this run, and not applied: "+strings.Join(slices.Compact(idle), ", "))
	}
}

// askedClient is the client that a flag or the user's own scenario names, if any.
func (l *loader) askedClient() props.Client {
	name := ""
	if !l.BuiltIn {
		name = l.set["client"].value
	}
	for _, o := range l.Sets {
		if o.Key == "client" {
			name = o.Value
		}
	}
	if l.BuiltIn && name == "" && l.isSet("workload.transaction.records") {
		return props.FranzGo
	}
	return props.Client(strings.ToLower(strings.TrimSpace(name)))
}

// dropCatalogueSettings takes out the mistakes that a catalogue entry is built on, where the user's
// files configure the same side. The entry then shows whether those files have the mistake.
func (l *loader) dropCatalogueSettings() {
	var dropped []string
	for _, path := range slices.Sorted(maps.Keys(l.set)) {
		section, _, _ := strings.Cut(strings.Replace(path, "app.commit", "consumer", 1), ".")
		if l.BuiltIn && slices.Contains(l.imported.Roles, props.Role(section)) {
			dropped = append(dropped, path)
			delete(l.set, path)
		}
	}
	if dropped != nil {
		l.layer([]assignment{{path: "shows", unset: true}})
		l.Notes = append(l.Notes, "your configuration stands in for the entry's "+strings.Join(dropped, ", "))
	}
}

// finishImport gives what is still unset the real client's default, and refuses a placeholder that
// nothing has replaced. Those of connection properties wait until one is needed.
func (l *loader) finishImport() {
	if l.imported == nil {
		return
	}
	const auto = "consumer.enable.auto.commit"
	if l.set[auto].imported && l.isSet("app.commit") && !l.set["app.commit"].imported && l.set["app.commit"].late {
		delete(l.set, auto)
	}
	consumer := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(l.set)) {
		a := l.set[path]
		section, name, _ := strings.Cut(path, ".")
		if a.missing != "" && !props.IsConnection(name) {
			l.refuse(path, "%s; export it, or give --set %s=VALUE", a.missing, path)
			delete(l.set, path)
		} else if section == "consumer" {
			consumer[name] = a.value
		}
	}
	for name, value := range l.imported.Defaults(consumer) {
		// Files that say nothing of a consumer leave the scenario's way of committing as it is.
		if path := "consumer." + name; path != auto || (!l.isSet("app.commit") && slices.Contains(l.imported.Roles, props.ConsumerRole)) {
			l.set[path] = assignment{Origin: Origin{Source: "the client's default"}, path: path, value: value, imported: true}
		}
	}
}
