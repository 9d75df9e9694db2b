package props

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func parse(text string) map[string]string {
	given := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		given[name] = value
	}
	return given
}

func TestProducerDefaultsAndConflicts(t *testing.T) {
	for _, c := range []struct {
		client      Client
		given, want string // want is idempotence and requests in flight, or the property at fault
	}{
		{Java, "", "true 5"},
		{Java, "acks=1", "false 5"},
		{Java, "retries=0", "false 5"},
		{Java, "acks=ALL enable.idempotence=True", "true 5"},
		{Java, "acks=1 enable.idempotence=true", "acks"},
		{Java, "retries=0 enable.idempotence=true", "retries"},
		{Java, "max.in.flight.requests.per.connection=6", "max.in.flight.requests.per.connection"},
		{Java, "max.in.flight.requests.per.connection=6 enable.idempotence=false", "false 6"},
		{Java, "delivery.timeout.ms=30000", "delivery.timeout.ms"},
		{Java, "max.in.flight=1", "max.in.flight"},
		{Java, "partitioner.class=com.example.Mine", "partitioner.class"},
		{Java, "linger.ms=5.5", "linger.ms"},
		{Librdkafka, "", "false 1000000"},
		{Librdkafka, "enable.idempotence=true", "true 5"},
		{Librdkafka, "max.in.flight=1", "false 1"},
		{Librdkafka, "enable.idempotence=true request.required.acks=1", "request.required.acks"},
		{Librdkafka, "acks=1 request.required.acks=0", "acks"},
		{Librdkafka, "buffer.memory=1000", "buffer.memory"},
		{FranzGo, "enable.idempotence=false", "false 1"},
		{FranzGo, "acks=1", "acks"},
	} {
		p, resolved := ResolveProducer(c.client, parse(c.given))
		got := fmt.Sprint(p.Idempotent, p.InFlight)
		if len(resolved.Problems) > 0 {
			got = resolved.Problems[0].Name
		}
		if got != c.want {
			t.Errorf("%s with %q: %s, not %s %v", c.client, c.given, got, c.want, resolved.Problems)
		}
	}
}

func TestNoPropertyIsDroppedInSilence(t *testing.T) {
	_, resolved := ResolveProducer(Java, parse("acks=1 key.serializer=x partitioner.class=hunter2"))
	if len(resolved.Notes) != 1 || len(resolved.Harmless) != 1 || len(resolved.Problems) != 1 || strings.Contains(fmt.Sprint(resolved), "hunter2") {
		t.Errorf("%+v", resolved)
	}
}

func TestConsumerDefaultsAndConflicts(t *testing.T) {
	java, _ := ResolveConsumer(Java, parse("partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor"))
	if java.ReadCommitted || java.FromLatest || java.Session != 6*time.Second || fmt.Sprint(java.Assignors) != "[cooperative-sticky]" {
		t.Errorf("%+v", java)
	}
	if c, _ := ResolveConsumer(Librdkafka, parse("auto.offset.reset=largest")); !c.ReadCommitted || !c.FromLatest {
		t.Errorf("%+v", c)
	}
	for given, problems := range map[string]int{
		"group.protocol=consumer": 0, "group.protocol=consumer session.timeout.ms=9000": 1, "group.remote.assignor=range": 1,
		"session.timeout.ms=3000": 1, "auto.offset.reset=none": 1, "group.instance.id=a/b": 1,
	} {
		if _, resolved := ResolveConsumer(Java, parse(given)); len(resolved.Problems) != problems {
			t.Errorf("%s: %v", given, resolved.Problems)
		}
	}
}
