package props

import (
	"maps"
	"path"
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

// group is a set of property names, as space-separated patterns, that share a reason.
type group struct{ patterns, reason string }

// harmless properties cannot change a verdict. They are reported, and the run goes ahead.
var harmless = []group{
	{"bootstrap.servers metadata.broker.list client.dns.lookup bootstrap.resolve.* broker.address.*",
		"a run connects only to its own cluster"},
	{"group.id", "each run has a consumer group of its own"},
	{"*.serializer *.deserializer", "orderbench writes its own records"},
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
	{"security.* ssl.* sasl.* enable.ssl.* enable.sasl.*", "the cluster of a run listens on loopback, in plain text"},
	{"partitioner.class interceptor.classes plugin.library.paths config.providers*",
		"orderbench cannot load your code; workload.command runs your own producer"},
	{"transactional.id transaction.two.phase.*", "each run makes its own transactional ids; see workload.transaction"},
	{"partitioner.availability.timeout.ms partitioner.rack.aware buffer.memory.allocation.strategy " +
		"enable.gapless.guarantee queuing.strategy enable.auto.offset.store queue.buffering.backpressure.threshold " +
		"default.api.timeout.ms queued.m*", "orderbench does not model it"},
}

func lookUp(groups []group, name string) (reason string, ok bool) {
	for _, g := range groups {
		for pattern := range strings.FieldsSeq(g.patterns) {
			if match, _ := path.Match(pattern, name); match {
				return g.reason, true
			}
		}
	}
	return "", false
}

// Secret reports whether the value of a property must be kept out of all output.
func Secret(name string) bool {
	_, ok := lookUp([]group{{patterns: "*password* *secret* *jaas* *.key *.pem *token* *credential*"}}, strings.ToLower(name))
	return ok
}

// ForCommand is the properties to hand to a user's own producer: all but those that would take it to
// another cluster.
func ForCommand(given map[string]string) map[string]string {
	passed := maps.Clone(given)
	delete(passed, "bootstrap.servers")
	delete(passed, "metadata.broker.list")
	return passed
}
