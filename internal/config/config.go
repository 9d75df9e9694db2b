// Package config reads a team's own client configuration, in Java's, librdkafka's or Spring Boot's
// dialect, and says what the real client would make of each line.
package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/internal/props"
)

// Limits of one file.
const (
	MaxFileSize = 1 << 20
	maxDepth    = 32
	maxValues   = 100_000
)

// Source is where something was written. The zero value is a client's default.
type Source struct {
	File string
	Line int
}

func (s Source) String() string {
	switch {
	case s.File == "":
		return "default"
	case s.Line == 0:
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Problem is a reason why a file cannot be used. It never repeats a value that may be secret.
type Problem struct {
	Source
	Cause string
}

func (p Problem) Error() string { return fmt.Sprint(p.Source, ": ", p.Cause) }

// Status is what becomes of a setting.
type Status string

// The statuses.
const (
	Applied     Status = "applied"     // it goes to Kafka, or to the client library, as it is
	Imitated    Status = "imitated"    // orderbench acts it out by the client's rules
	Irrelevant  Status = "irrelevant"  // it cannot change a verdict
	Unsupported Status = "unsupported" // it could, and orderbench cannot honour it
	Ignored     Status = "ignored"     // the real client would not heed it either
	Unresolved  Status = "unresolved"  // it holds a placeholder that has no value
	Invalid     Status = "invalid"     // the client would refuse it
)

// App is the section of the settings that describe the application and not its client.
const App = "app"

// Setting is one line of a file, for one section of a scenario.
type Setting struct {
	Source
	Key     string // as it was written
	Section string // producer, consumer or App; "" if it is for none
	Name    string // within the section
	Value   string
	Missing string // the placeholder in Value that could not be resolved
	Status  Status // "" until it is known
	Why     string
}

// Import is what some files come to, later ones over earlier.
type Import struct {
	Client   props.Client
	Why      string // that client, and not another
	Spring   bool
	Roles    []props.Role // those that the files have a setting of their own for
	Settings []Setting    // each name of a section has at most one that is not Ignored
	Notes    []string
	Problems []Problem
}

// Options are what a user says about the files.
type Options struct {
	Files    []string
	Client   props.Client // "" leaves it to the dialect
	Profiles []string
}

// Is reports whether a file is client configuration, as opposed to a scenario.
func Is(path string) bool {
	if !isYAML(path) {
		return slices.Contains([]string{".properties", ".conf", ".config", ".cfg", ".ini"}, strings.ToLower(filepath.Ext(path)))
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	documents, _ := readFile(path)
	return isSpring(documents)
}

// Read imports the files. What is wrong with them is in Problems.
func Read(o Options) *Import {
	im := &Import{Client: o.Client, Why: "it was asked for"}
	var spring []springFile
	var plain [][]entry
	for _, path := range o.Files {
		switch documents, problem := readFile(path); {
		case problem != nil:
			im.Problems = append(im.Problems, *problem)
		case isSpring(documents):
			spring = append(spring, springFile{path, documents})
		case isYAML(path):
			im.Problems = append(im.Problems, Problem{Source{File: path}, "YAML is read as Spring Boot's, and this has nothing under spring"})
		default:
			plain = append(plain, slices.Concat(documents...))
		}
	}
	if im.Spring = len(spring) > 0; im.Client == "" {
		im.Client, im.Why = dialect(im.Spring, o.Files, slices.Concat(plain...))
	}
	if im.Spring {
		im.addSpring(spring, o.Profiles)
	} else if len(o.Profiles) > 0 && len(im.Problems) == 0 {
		im.Problems = append(im.Problems, Problem{Source{File: "--profile"}, "only a Spring Boot file has profiles"})
	}
	for _, entries := range plain {
		im.addPlain(entries, len(o.Files) > 1)
	}
	if len(im.Problems) == 0 && !slices.ContainsFunc(im.Settings, func(s Setting) bool { return s.Section != "" }) {
		cause := "the client would heed nothing in it"
		if len(im.Settings) > 0 {
			first := im.Settings[0]
			cause += fmt.Sprintf("; line %d, %s: %s", first.Line, first.Key, first.Why)
		}
		im.Problems = append(im.Problems, Problem{Source{File: strings.Join(o.Files, ", ")}, cause})
	}
	im.makeOwn()
	return im
}

// add puts a setting over any earlier one of the same name.
func (im *Import) add(s Setting) {
	for _, name := range append(props.OtherNames(s.Name), s.Name) {
		if old := im.find(s.Section, name); old != nil {
			old.Status, old.Why = Ignored, fmt.Sprint("it is overridden by ", s.Source)
		}
	}
	im.Settings = append(im.Settings, s)
}

// ignore notes a line that the real client would not heed. Its value is dropped, and so is its key
// unless that looks like one: a line that has strayed from the one above may be a secret.
func (im *Import) ignore(e entry, why string) {
	if !plausibleKey.MatchString(e.key) || e.value == "" || !strings.ContainsAny(e.key, "._-") && !strings.Contains(why, "did you mean") {
		e.key, why = "(not shown)", `it is not a setting; if it goes on from the line above, that needs a \ at its very end`
	}
	im.Settings = append(im.Settings, Setting{Source: e.Source, Key: e.key, Status: Ignored, Why: why})
}

var plausibleKey = regexp.MustCompile(`^[A-Za-z][\w.\[\]-]{1,150}$`)

func (im *Import) find(section, name string) *Setting {
	for i := len(im.Settings) - 1; i >= 0; i-- {
		if s := &im.Settings[i]; s.Section == section && s.Name == name && s.Status != Ignored {
			return s
		}
	}
	return nil
}

func (im *Import) configures(role props.Role) {
	if !slices.Contains(im.Roles, role) {
		im.Roles = append(im.Roles, role)
	}
}

// makeOwn takes out what would let a run be mistaken for the application, and finds its files.
func (im *Import) makeOwn() {
	for i := range im.Settings {
		s := &im.Settings[i]
		reason, harmless := props.Harmless(s.Name)
		switch {
		case s.Status != "" || s.Section == App:
		case harmless:
			s.Status, s.Why = Irrelevant, reason
		case s.Name == "group.instance.id" && s.Value != "":
			s.Value, s.Missing, s.Why = "orderbench", "", "members are static, under ids of the run's own"
		case s.Name == "transactional.id":
			s.Status, s.Why = Irrelevant, "the id is never used; the load is idempotent, and has transactions only with workload.transaction"
		case strings.HasSuffix(s.Name, ".location") && s.Missing == "":
			s.Value = locate(s.Value, s.File)
		}
	}
	const producer = string(props.ProducerRole)
	if id := im.find(producer, "transactional.id"); id != nil && id.Value != "" && im.find(producer, "enable.idempotence") == nil {
		im.add(Setting{Source: id.Source, Key: id.Key, Section: producer, Name: "enable.idempotence", Value: "true", Why: "transactions need it"})
	}
}

// locate finds a file from the working directory, as the client would, or else beside the
// configuration, which is also where Spring's classpath begins.
func locate(name, config string) string {
	name = strings.TrimSpace(name)
	resource, inClasspath := strings.CutPrefix(name, "classpath:")
	path := strings.TrimPrefix(strings.TrimPrefix(resource, "file://"), "file:")
	beside := filepath.Join(filepath.Dir(config), path)
	_, notHere := os.Stat(path)
	if _, notBeside := os.Stat(beside); path != "" && (inClasspath || (notHere != nil && notBeside == nil && !filepath.IsAbs(path))) {
		return beside
	}
	return path
}

// Defaults are the client's own values for the consumer properties on which a scenario departs from
// it, given those that are set.
func (im *Import) Defaults(consumer map[string]string) map[string]string {
	defaults := map[string]string{
		"session.timeout.ms": "45000", "auto.offset.reset": "latest", "enable.auto.commit": strconv.FormatBool(!im.Spring),
	}
	if im.Client == props.FranzGo {
		defaults["auto.offset.reset"] = "earliest"
	}
	if strings.EqualFold(strings.TrimSpace(consumer["group.protocol"]), "consumer") {
		delete(defaults, "session.timeout.ms")
	}
	maps.DeleteFunc(defaults, func(name, _ string) bool { return consumer[name] != "" })
	return defaults
}
