package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/spelling"
)

// rolesOf are the roles in which a client heeds a property.
func rolesOf(client props.Client, name string) []props.Role {
	return slices.DeleteFunc(props.Roles(), func(role props.Role) bool { return !props.Knows(client, role, name) })
}

// dialect chooses the client by the names that only one of them has.
func dialect(spring bool, files []string, entries []entry) (client props.Client, why string) {
	if spring {
		return props.Java, "Spring Boot runs on it"
	}
	var java, librdkafka []entry
	for _, e := range entries {
		inJava, inLibrdkafka := len(rolesOf(props.Java, e.key)) > 0, len(rolesOf(props.Librdkafka, kcatName(e.key))) > 0
		if inJava && (!inLibrdkafka || strings.Contains(e.value, "org.apache.kafka.")) {
			java = append(java, e)
		} else if inLibrdkafka && !inJava {
			librdkafka = append(librdkafka, e)
		}
	}
	named := slices.IndexFunc(files, func(path string) bool { return librdkafkaFile.MatchString(filepath.Base(path)) })
	switch {
	case len(librdkafka) > len(java):
		return props.Librdkafka, fmt.Sprintf("%s has %s, which is librdkafka's", librdkafka[0].Source, librdkafka[0].key)
	case named >= 0 && len(java) <= len(librdkafka)+1:
		return props.Librdkafka, "of the name " + filepath.Base(files[named])
	case len(java) > 0:
		return props.Java, fmt.Sprintf("%s has %s, which is Java's", java[0].Source, java[0].key)
	}
	return props.Java, "the settings would suit either client; --client librdkafka chooses the other"
}

var librdkafkaFile = regexp.MustCompile(`(?i)kcat|kafkacat|rdkafka`)

// kcatName takes off the prefix that kcat allows on a topic's properties.
func kcatName(key string) string {
	if len(rolesOf(props.Librdkafka, key)) == 0 {
		return strings.TrimPrefix(key, "topic.")
	}
	return key
}

// addPlain gives each line to the roles that heed it. Among several files, one that has settings for
// one role only keeps to that role.
func (im *Import) addPlain(entries []entry, several bool) {
	var own []props.Role
	for i := range entries {
		e := &entries[i]
		if im.Client == props.Librdkafka {
			e.key, e.value = kcatName(e.key), cmp.Or(e.raw, e.value)
		}
		if roles := rolesOf(im.Client, e.key); len(roles) == 1 && !slices.Contains(own, roles[0]) {
			own = append(own, roles[0])
			im.configures(roles[0])
		}
	}
	for _, e := range entries {
		roles := rolesOf(im.Client, e.key)
		if len(roles) == 0 {
			im.ignore(e, im.whyUnknown(e.key))
		} else if several && len(own) == 1 {
			roles = own
		}
		value, missing := environment().resolve(e.value)
		for _, role := range roles {
			im.add(Setting{Source: e.Source, Key: e.key, Section: string(role), Name: e.key, Value: strings.TrimSpace(value), Missing: missing})
		}
	}
}

func (im *Import) whyUnknown(name string) string {
	why, other := "the Java client has no such property, and ignores it", props.Librdkafka
	if im.Client == props.Librdkafka {
		why, other = "librdkafka has no such property, and would refuse to start", props.Java
	}
	if len(rolesOf(other, name)) > 0 {
		return fmt.Sprintf("%s; it is a property of %s", why, other)
	}
	known := slices.Concat(props.Names(im.Client, props.ProducerRole), props.Names(im.Client, props.ConsumerRole))
	if _, bare, _ := strings.Cut(name, "."); slices.Contains(known, bare) {
		return why + "; did you mean " + bare + "?"
	}
	return why + spelling.DidYouMean(name, known)
}
