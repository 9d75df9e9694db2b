package props

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// librdkafkaAliases are librdkafka's further names for a property.
var librdkafkaAliases = map[string][]string{
	"acks":                                  {"request.required.acks"},
	"max.in.flight.requests.per.connection": {"max.in.flight"},
	"retries":                               {"message.send.max.retries"},
	"linger.ms":                             {"queue.buffering.max.ms"},
	"compression.type":                      {"compression.codec"},
	"delivery.timeout.ms":                   {"message.timeout.ms"},
	"max.partition.fetch.bytes":             {"fetch.message.max.bytes"},
}

// OtherNames are the further names that librdkafka has for the same property.
func OtherNames(name string) []string {
	for first, aliases := range librdkafkaAliases {
		if all := append([]string{first}, aliases...); slices.Contains(all, name) {
			return slices.DeleteFunc(all, func(other string) bool { return other == name })
		}
	}
	return nil
}

// group is a set of property names, as space-separated patterns, that share a reason.
type group struct{ patterns, reason string }

// connection properties are for an external cluster, and are read by package secure.
const connection = "security.* ssl.* sasl.* enable.ssl.* enable.sasl.* https.ca.*"

// harmless properties cannot change a verdict. They are reported, and the run goes ahead.
var harmless = []group{
	{"bootstrap.servers metadata.broker.list client.dns.lookup bootstrap.resolve.* broker.address.*",
		"a run connects only to its own cluster"},
	{"group.id", "each run has a consumer group of its own"},
	{"*.serializer *.deserializer interceptor.classes plugin.library.paths", "orderbench writes its own records"},
	{"config.providers*", "it only says where other values come from"},
	{"client.id metrics.* metric.reporters enable.metrics.push statistics.interval.ms debug log_level log.*",
		"it only affects the client's own logs and metrics"},
	{"send.buffer.bytes receive.buffer.bytes socket.*.buffer.bytes socket.keepalive.enable socket.nagle.disable " +
		"connections.max.idle.ms socket.connection.setup.*", "sockets keep orderbench's settings"},
	{"allow.auto.create.topics exclude.internal.topics metadata.max.idle.ms metadata.recovery.* client.rack",
		"the run's topic and brokers are fixed"},
	{"check.crcs", "checksums are always verified"},
}

// unsupported properties would change what the run shows, so ignoring one would mislead.
var unsupported = []group{
	{"partitioner.class",
		"orderbench cannot load your code; workload.command runs your own producer"},
	{"transactional.id transaction.two.phase.*", "each run makes its own transactional ids; see workload.transaction"},
	{"partitioner.availability.timeout.ms partitioner.rack.aware buffer.memory.allocation.strategy " +
		"enable.gapless.guarantee queuing.strategy queue.buffering.backpressure.threshold offset.store.*", "orderbench does not model it"},
}

func matches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if match, _ := path.Match(pattern, name); match {
			return true
		}
	}
	return false
}

func lookUp(groups []group, name string) (reason string, ok bool) {
	for _, g := range groups {
		if matches(g.patterns, name) {
			return g.reason, true
		}
	}
	return "", false
}

// Harmless says why a property cannot change a verdict, whatever its value.
func Harmless(name string) (reason string, ok bool) { return lookUp(harmless, name) }

// Redacted stands in all output for a secret.
const Redacted = "(redacted)"

// Shown is a property's value as it may appear in output. A value of any name may hold a secret, as
// when a stray backslash has joined two lines.
func Shown(name, value string) string {
	if Secret(name) || secretWithin.MatchString(value) {
		return Redacted
	}
	return value
}

var secretWithin = regexp.MustCompile(`(?i)(password|secret)\w*\s*[=:]|-----BEGIN|://[^/\s]*:[^/\s]*@`)

// Secret reports whether the value of a property must be kept out of all output.
func Secret(name string) bool {
	return matches("*password* *passphrase* *secret* *jaas* *.key *.pem *token* *credential* *user.info *.oauthbearer.config *.extensions",
		strings.ToLower(name))
}
