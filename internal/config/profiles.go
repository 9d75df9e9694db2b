package config

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/internal/props"
)

type springFile struct {
	path      string
	documents [][]entry
}

var element = regexp.MustCompile(`\[[^\]]*\]|[^.\[\]]+`)

// elements are the parts of a key, as they were written.
func elements(key string) (parts []string) {
	for _, part := range element.FindAllString(key, -1) {
		parts = append(parts, strings.Trim(part, "[]"))
	}
	return parts
}

// relaxed is a key as Spring compares it: batch-size, batchSize and batch_size are one.
func relaxed(key string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(strings.Join(elements(key), ".")))
}

// isSpring is false for a plain file that has a few keys for Spring's serializers.
func isSpring(documents [][]entry) bool {
	entries := slices.Concat(documents...)
	has := func(prefix string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return strings.HasPrefix(relaxed(e.key), prefix) })
	}
	return has("spring.kafka.") || (has("spring.") && !slices.ContainsFunc(entries, isClientProperty))
}

func isClientProperty(e entry) bool { return len(rolesOf(props.Java, e.key)) > 0 }

// springEnvironment is the keys in force, by their relaxed names.
type springEnvironment map[string]entry

func (env springEnvironment) put(document []entry) {
	for _, e := range document {
		// A list in a properties file has a line for each item.
		if key, index, listed := strings.Cut(e.key, "["); listed && strings.Trim(index, "0123456789") == "]" {
			if e.key = key; index != "0]" {
				e.Source, e.value = env[relaxed(key)].Source, env[relaxed(key)].value+","+e.value
			}
		}
		env[relaxed(e.key)] = e
	}
}

// resolve fills in placeholders from the process's environment, and then from the files.
func (env springEnvironment) resolve(text string) (value, missing string) {
	return expander{
		split: func(inside string) (string, string, bool) { return strings.Cut(inside, ":") },
		lookup: func(name string) (string, bool) {
			for _, variable := range []string{name, strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))} {
				if value, ok := os.LookupEnv(variable); ok {
					return value, true
				}
			}
			e, ok := env[relaxed(name)]
			return e.value, ok
		},
	}.resolve(text)
}

func (env springEnvironment) list(key string) []string {
	value, missing := env.resolve(env[relaxed(key)].value)
	if missing != "" {
		return nil
	}
	return strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' })
}

// condition is the profiles that a document is for, in today's syntax or that before Spring Boot 2.4.
func condition(document []entry) string {
	env := springEnvironment{}
	env.put(document)
	return cmp.Or(env["spring.config.activate.onprofile"].value, env["spring.profiles"].value)
}

var profileWord = regexp.MustCompile(`[^\s!&|(),]+`)

// holds tests a profile expression such as "prod & !eu". Its grammar is that of Go's build
// constraints but for the operators, and names are numbered as they may hold any character.
func holds(expression string, active []string) (bool, error) {
	var names []string
	numbered := profileWord.ReplaceAllStringFunc(expression, func(name string) string {
		names = append(names, name)
		return strconv.Itoa(len(names) - 1)
	})
	parsed, err := constraint.Parse("//go:build " + strings.NewReplacer("&", "&&", "|", "||", ",", "||").Replace(numbered))
	return err == nil && parsed.Eval(func(number string) bool {
		i, _ := strconv.Atoi(number)
		return slices.Contains(active, names[i])
	}), err
}

// activeProfiles are those asked for or else those that the files choose, with their groups.
func activeProfiles(files []springFile, asked []string) []string {
	env := springEnvironment{}
	for _, f := range files {
		for _, document := range f.documents {
			if condition(document) == "" {
				env.put(document)
			}
		}
	}
	if len(asked) == 0 {
		asked = env.list("spring.profiles.active")
	}
	active := slices.Concat(env.list("spring.profiles.include"), asked)
	if len(active) == 0 {
		active = append(env.list("spring.profiles.default"), "default")[:1]
	}
	for i := 0; i < len(active); i++ {
		members := slices.DeleteFunc(env.list("spring.profiles.group."+active[i]), func(name string) bool { return slices.Contains(active, name) })
		active = slices.Insert(active, i+1, members...)
	}
	return active
}

// merge lays the documents of the active profiles over one another, and then their files.
func (im *Import) merge(files []springFile, asked []string) springEnvironment {
	active, offered, given := activeProfiles(files, asked), []string{}, len(files)
	for _, f := range files[:given] {
		prefix := strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path)) + "-"
		siblings, _ := os.ReadDir(filepath.Dir(f.path)) // it may have been a pipe
		paths := map[string][]string{}
		for _, s := range slices.Backward(siblings) { // .properties goes over .yml
			extension := filepath.Ext(s.Name())
			if name, ok := strings.CutPrefix(strings.TrimSuffix(s.Name(), extension), prefix); ok && (isYAML(s.Name()) || extension == ".properties") {
				offered, paths[name] = append(offered, name), append(paths[name], filepath.Join(filepath.Dir(f.path), s.Name()))
			}
		}
		for _, name := range active {
			for _, path := range paths[name] {
				documents, problem := readFile(path)
				if files = append(files, springFile{path, documents}); problem != nil {
					im.Problems = append(im.Problems, *problem)
				}
			}
		}
	}
	env := springEnvironment{}
	for _, f := range files {
		for _, document := range f.documents {
			expression := condition(document)
			offered = append(offered, profileWord.FindAllString(expression, -1)...)
			if on, err := holds(expression, active); expression == "" || on {
				env.put(document)
			} else if err != nil {
				im.Problems = append(im.Problems, Problem{document[0].Source, "this document's profile expression is malformed"})
			}
		}
	}
	offered = slices.Compact(slices.Sorted(slices.Values(offered)))
	for _, name := range asked {
		if !slices.Contains(offered, name) && len(env.list("spring.profiles.group."+name)) == 0 {
			im.Problems = append(im.Problems, Problem{Source{File: "--profile"}, fmt.Sprintf("no document or file is for %q; there are %q", name, offered)})
		}
	}
	if len(offered) > 0 {
		im.Notes = append(im.Notes, fmt.Sprintf("the active profiles are %s; --profile chooses among %s", strings.Join(active, ", "), strings.Join(offered, ", ")))
	}
	return env
}
