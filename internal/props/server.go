package props

import (
	_ "embed"
	"slices"
	"strings"
)

// The names that Kafka 4.4 defines, from LogConfig.configNames and AbstractKafkaConfig.CONFIG_DEF. A
// broker ignores a name it does not know, so a typing error would pass as a tested setting.
var (
	//go:embed topic-properties.txt
	topicNames string
	//go:embed broker-properties.txt
	brokerNames string
)

// TopicNames are the properties of a topic.
func TopicNames() []string { return strings.Fields(topicNames) }

// BrokerNames are the properties of a broker or controller.
func BrokerNames() []string { return strings.Fields(brokerNames) }

// IsBrokerName reports whether a broker would heed a property.
func IsBrokerName(name string) bool {
	return slices.Contains(BrokerNames(), name) || strings.HasPrefix(name, "listener.name.")
}

// Reserved reports whether a broker property is one that the launcher must set itself.
func Reserved(name string) bool {
	return matches("node.id broker.id process.roles log.dir log.dirs metadata.log.dir listeners "+
		"advertised.listeners listener.security.protocol.map inter.broker.listener.name security.inter.broker.protocol "+
		"controller.listener.names controller.quorum.voters controller.quorum.bootstrap.servers", name)
}
