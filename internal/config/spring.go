package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
	"github.com/orderbench/orderbench/internal/spelling"
)

// binding is one of Spring Boot's own names for a client property, as its KafkaProperties has them.
type binding struct {
	key, name string
	convert   func(string) (string, error)
}

func bindings(role props.Role) []binding {
	all := []binding{
		{key: "bootstrap-servers", name: "bootstrap.servers"}, {key: "client-id", name: "client.id"},
		{key: "security.protocol", name: "security.protocol"}, {key: "ssl.protocol", name: "ssl.protocol"},
		{key: "ssl.key-password", name: "ssl.key.password"}, {key: "ssl.key-store-key", name: "ssl.keystore.key"},
		{key: "ssl.key-store-certificate-chain", name: "ssl.keystore.certificate.chain"},
		{key: "ssl.trust-store-certificates", name: "ssl.truststore.certificates"},
	}
	for _, part := range []string{"location", "password", "type"} {
		all = append(all, binding{key: "ssl.key-store-" + part, name: "ssl.keystore." + part}, binding{key: "ssl.trust-store-" + part, name: "ssl.truststore." + part})
	}
	switch role {
	case props.ProducerRole:
		return append(all, []binding{
			{"acks", "acks", nil}, {"batch-size", "batch.size", byteCount}, {"buffer-memory", "buffer.memory", byteCount},
			{"compression-type", "compression.type", nil}, {"retries", "retries", nil}, {"transaction-id-prefix", "transactional.id", nil},
			{"key-serializer", "key.serializer", nil}, {"value-serializer", "value.serializer", nil},
		}...)
	case props.ConsumerRole:
		return append(all, []binding{
			{"auto-commit-interval", "auto.commit.interval.ms", milliseconds}, {"auto-offset-reset", "auto.offset.reset", nil},
			{"enable-auto-commit", "enable.auto.commit", truth}, {"fetch-max-wait", "fetch.max.wait.ms", milliseconds},
			{"fetch-min-size", "fetch.min.bytes", byteCount}, {"group-id", "group.id", nil},
			{"heartbeat-interval", "heartbeat.interval.ms", milliseconds}, {"isolation-level", "isolation.level", isolation},
			{"max-poll-interval", "max.poll.interval.ms", milliseconds}, {"max-poll-records", "max.poll.records", nil},
			{"key-deserializer", "key.deserializer", nil}, {"value-deserializer", "value.deserializer", nil},
		}...)
	}
	return all
}

// binder takes keys out of an environment. What is left under spring.kafka, Spring would not bind.
type binder struct {
	*Import
	env  springEnvironment
	used map[string]bool
}

// take gives a key that is set, with its placeholders filled in and its value converted.
func (b *binder) take(key string, convert func(string) (string, error)) (s Setting, ok bool) {
	e, ok := b.env[relaxed(key)]
	b.used[relaxed(key)] = true
	value, missing := b.env.resolve(e.value)
	s = Setting{Source: e.Source, Key: e.key, Value: strings.TrimSpace(value), Missing: missing}
	if ok = ok && s.Value != ""; ok && convert != nil && missing == "" {
		converted, err := convert(s.Value)
		if err != nil {
			b.Problems = append(b.Problems, Problem{e.Source, fmt.Sprintf("%s: %.40q: %v", e.key, props.Shown(key, s.Value), err)})
		}
		s.Value, ok = converted, err == nil
	}
	return s, ok
}

func (b *binder) bind(section, name string, s Setting) {
	s.Section, s.Name = section, name
	b.add(s)
}

// under lists the keys below a prefix, in the order of the files.
func (b *binder) under(prefix string) (keys []string) {
	for key := range b.env {
		if strings.HasPrefix(key, relaxed(prefix)+".") {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(x, y string) int {
		return cmp.Or(cmp.Compare(b.env[x].File, b.env[y].File), cmp.Compare(b.env[x].Line, b.env[y].Line), cmp.Compare(x, y))
	})
	return keys
}

// below is a key without its first elements. The keys of a map are not relaxed.
func below(key, prefix string) string {
	parts := elements(key)
	return strings.Join(parts[min(len(elements(prefix)), len(parts)):], ".")
}

// addSpring follows Spring Boot's order: what is common, the common map, the role's own, its map.
func (im *Import) addSpring(files []springFile, profiles []string) {
	b := &binder{Import: im, env: im.merge(files, profiles), used: map[string]bool{}}
	for _, role := range props.Roles() {
		b.login(role)
		b.scope(role, "spring.kafka", bindings(""))
		if level := b.find(string(role), "isolation.level"); level != nil {
			level.Status, level.Why = Ignored, "Spring Boot puts consumer.isolation-level, or its default, over it"
		}
		b.scope(role, "spring.kafka."+string(role), bindings(role))
		if len(b.under("spring.kafka."+string(role))) > 0 {
			im.configures(role)
		}
	}
	b.listener()
	b.leftovers()
}

func (b *binder) scope(role props.Role, prefix string, typed []binding) {
	for _, t := range typed {
		if s, ok := b.take(prefix+"."+t.key, t.convert); ok && props.Knows(b.Client, role, t.name) {
			b.bind(string(role), t.name, s)
		} else if ok {
			b.ignore(b.env[relaxed(prefix+"."+t.key)], b.whyUnknown(t.name))
		}
	}
	for _, key := range b.under(prefix + ".properties") {
		first := !b.used[key]
		s, _ := b.take(key, nil)
		name := below(s.Key, prefix+".properties")
		switch roles := rolesOf(b.Client, name); {
		case slices.Contains(roles, role):
			if b.bind(string(role), name, s); len(roles) == 1 {
				b.configures(role)
			}
		case !first || (len(roles) > 0 && prefix == "spring.kafka"):
		case len(roles) > 0:
			b.ignore(b.env[key], fmt.Sprintf("it is a %s's property, which a %s ignores", roles[0], role))
		case strings.HasPrefix(name, "spring."):
			b.note(s, Irrelevant, "it is for Spring's serializers")
		default:
			b.ignore(b.env[key], b.whyUnknown(name))
		}
	}
	b.bundle(role, prefix)
}

// note accounts for a key that is no client property. Its value is dropped.
func (b *binder) note(s Setting, status Status, why string) {
	b.Settings = append(b.Settings, Setting{Source: s.Source, Key: s.Key, Status: status, Why: why})
}

// bundle binds the stores of an SSL bundle.
func (b *binder) bundle(role props.Role, prefix string) {
	chosen, ok := b.take(prefix+".ssl.bundle", nil)
	if !ok {
		return
	}
	found := false
	for _, t := range []struct{ kind, key, name string }{
		{"jks", "keystore.location", "ssl.keystore.location"}, {"jks", "keystore.password", "ssl.keystore.password"},
		{"jks", "truststore.location", "ssl.truststore.location"}, {"jks", "truststore.password", "ssl.truststore.password"},
		{"jks", "key.password", "ssl.key.password"}, {"pem", "keystore.private-key-password", "ssl.key.password"},
		{"pem", "keystore.private-key", "ssl.key.location"}, {"pem", "keystore.certificate", "ssl.certificate.location"},
		{"pem", "truststore.certificate", "ssl.ca.location"},
	} {
		if s, ok := b.take("spring.ssl.bundle."+t.kind+"."+chosen.Value+"."+t.key, nil); ok {
			if found = true; strings.Contains(s.Value, "-----BEGIN") {
				t.name = strings.Replace(t.name, ".location", ".pem", 1)
			}
			b.bind(string(role), t.name, s)
		}
	}
	if !found {
		chosen.Missing = cmp.Or(chosen.Missing, "the bundle "+chosen.Value)
		b.bind(string(role), "ssl.truststore.location", chosen)
	}
}

// login turns spring.kafka.jaas into the entry that it stands for.
func (b *binder) login(role props.Role) {
	const prefix = "spring.kafka.jaas."
	s, _ := b.take(prefix+"enabled", truth)
	if s.Value != "true" {
		return
	}
	module, _ := b.take(prefix+"login-module", nil)
	b.take(prefix+"control-flag", nil)
	options := map[string]string{}
	for _, key := range b.under(prefix + "options") {
		option, _ := b.take(key, nil)
		options[below(option.Key, prefix+"options")], s.Missing = option.Value, cmp.Or(s.Missing, option.Missing)
	}
	s.Value = secure.JAAS(cmp.Or(module.Value, "Kerberos"), options)
	b.bind(string(role), "sasl.jaas.config", s)
}

func (b *binder) leftovers() {
	for _, key := range slices.Concat(b.under("spring.kafka"), b.under("spring.cloud.stream"), b.under("spring.config")) {
		e := b.env[key]
		rest := strings.TrimPrefix(key, "spring.kafka.")
		switch part, _, _ := strings.Cut(rest, "."); {
		case b.used[key] || strings.HasPrefix(key, "spring.config.activate") || e.value == "":
		case key == "spring.config.import":
			b.note(Setting{Source: e.Source, Key: e.key}, Unsupported, "imports are not followed; give each file with --config")
		case part == "spring":
			b.note(Setting{Source: e.Source, Key: e.key}, Unsupported, "only spring.kafka is read")
		case slices.Contains([]string{"admin", "streams", "template", "retry", "jaas"}, part):
			b.note(Setting{Source: e.Source, Key: e.key}, Irrelevant, "it does not configure the producer or the consumer")
		default:
			b.ignore(e, "Spring Boot has no such property, and ignores it"+b.suggest(e.key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.env)) {
		if strings.HasPrefix(key, "springkafka") {
			b.ignore(b.env[key], "that spelling works only as an environment variable, which orderbench does not read")
		} else if isClientProperty(b.env[key]) {
			b.ignore(b.env[key], "Spring Boot gives the client only what is under spring.kafka"+b.suggest("spring.kafka."+b.env[key].key))
		}
	}
}

// suggest names the place where a key would have had its effect.
func (b *binder) suggest(key string) string {
	flat := func(key string) string { return strings.ReplaceAll(relaxed(key), ".", "") }
	var known []string
	for _, role := range props.Roles() {
		prefix := "spring.kafka." + string(role) + "."
		for _, t := range bindings(role) {
			known = append(known, prefix+t.key)
		}
		for _, name := range props.Names(b.Client, role) {
			if flat(key) == flat(prefix+name) || flat(key) == flat("spring.kafka."+name) {
				return "; did you mean " + prefix + "properties." + name + "?"
			}
		}
	}
	return spelling.DidYouMean(key, append(known, "spring.kafka.listener.concurrency", "spring.kafka.listener.ack-mode", "spring.kafka.bootstrap-servers"))
}
