package props

import (
	_ "embed"
	"slices"
	"strings"
)

// Role is the side of a client that a property is for.
type Role string

// The roles.
const (
	ProducerRole Role = "producer"
	ConsumerRole Role = "consumer"
)

// Roles lists both.
func Roles() []Role { return []Role{ProducerRole, ConsumerRole} }

// Every name that each client takes, with its role: from ProducerConfig and ConsumerConfig of Kafka
// 4.4, and from librdkafka's CONFIGURATION.md. kcat adds sasl.jaas.config to librdkafka's.
var (
	//go:embed java-properties.txt
	javaNames string
	//go:embed librdkafka-properties.txt
	librdkafkaNames string
)

// namesOf is a client's list. franz-go has no properties of its own, and goes by Java's.
func namesOf(client Client) string {
	if client == Librdkafka {
		return librdkafkaNames
	}
	return javaNames
}

// Names are the properties that a real client heeds in a role.
func Names(client Client, role Role) (names []string) {
	for line := range strings.Lines(namesOf(client)) {
		if name, side, _ := strings.Cut(strings.TrimSpace(line), " "); side == "both" || side == string(role) {
			names = append(names, name)
		}
	}
	return names
}

// Knows reports whether a real client heeds a property in a role.
func Knows(client Client, role Role, name string) bool {
	return slices.Contains(Names(client, role), name)
}

// IsConnection reports whether a property is about encrypting or authenticating connections.
func IsConnection(name string) bool { return matches(connection, name) }

// Imitated reports whether orderbench's own code acts a property out by the client's rules. The rest
// go as they are to Kafka, or to franz-go.
func Imitated(client Client, role Role, name string) bool {
	if role == ConsumerRole {
		return matches("max.poll.* enable.auto.* auto.commit.*", name)
	}
	return client != FranzGo && !matches("acks enable.idempotence compression.* request.timeout.ms", name)
}
