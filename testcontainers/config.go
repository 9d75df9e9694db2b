package testcontainers

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// Ports inside a container.
const (
	clientPort     = "9092"
	peerPort       = "9093"
	controllerPort = "9094"
)

// environment is a node's server properties as the variables that the image turns back into them.
func (c *Cluster) environment(n *node) map[string]string {
	var voters, listeners, roles []string
	for _, other := range c.nodes {
		if other.controller {
			voters = append(voters, fmt.Sprintf("%d@%s:%s", other.id, other.peerIP, controllerPort))
		}
	}
	replicas := strconv.Itoa(min(c.spec.Brokers, 3))
	properties := map[string]string{
		"node.id":                        fmt.Sprint(n.id),
		"log.dirs":                       "/var/lib/kafka/data",
		"controller.listener.names":      "CONTROLLER",
		"controller.quorum.voters":       strings.Join(voters, ","),
		"listener.security.protocol.map": "CLIENT:PLAINTEXT,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"inter.broker.listener.name":     "PEER",

		// Kafka's internal topics survive a broker, and are small enough to create quickly.
		"offsets.topic.replication.factor":         replicas,
		"offsets.topic.num.partitions":             "3",
		"transaction.state.log.replication.factor": replicas,
		"transaction.state.log.num.partitions":     "3",
		"transaction.state.log.min.isr":            strconv.Itoa(min(c.spec.Brokers, 2)),
		"auto.create.topics.enable":                "false",
		"group.initial.rebalance.delay.ms":         "0",

		// Short sessions are allowed, and KIP-848 groups get the 6 s session of classic ones.
		"group.min.session.timeout.ms":             "100",
		"group.consumer.min.session.timeout.ms":    "1000",
		"group.consumer.session.timeout.ms":        "6000",
		"group.consumer.min.heartbeat.interval.ms": "100",
		"group.consumer.heartbeat.interval.ms":     "1000",
	}
	heap := "-Xms256m -Xmx512m"
	if n.broker {
		heap = "-Xms512m -Xmx1g"
		roles = append(roles, "broker")
		listeners = append(listeners, "CLIENT://:"+clientPort, "PEER://:"+peerPort)
		properties["advertised.listeners"] = fmt.Sprintf("CLIENT://%s,PEER://%s:%s", n.address, n.peerIP, peerPort)
	}
	if n.controller {
		roles = append(roles, "controller")
		listeners = append(listeners, fmt.Sprintf("CONTROLLER://%s:%s", n.peerIP, controllerPort))
	}
	properties["process.roles"], properties["listeners"] = strings.Join(roles, ","), strings.Join(listeners, ",")
	maps.Copy(properties, c.spec.Config)

	env := map[string]string{
		"CLUSTER_ID":      c.id,
		"KAFKA_HEAP_OPTS": heap,
		// Kafka's usual flags, which the official image's script drops.
		"KAFKA_JVM_PERFORMANCE_OPTS": "-XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 " +
			"-XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -Djava.awt.headless=true",
	}
	spell := strings.NewReplacer(".", "_", "_", "__", "-", "___")
	for name, value := range properties {
		env["KAFKA_"+strings.ToUpper(spell.Replace(name))] = value
	}
	return env
}
