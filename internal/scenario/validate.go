package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/expect"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/spelling"
	"github.com/orderbench/orderbench/workloads"
)

// validate fills in the defaults that depend on other keys, and finds what cannot go together.
func (l *loader) validate() {
	l.loadSample()
	l.validateLoad()
	l.validateCommands()
	l.validateCluster()
	l.validateProducer()
	l.validateApp()
	l.validateFaults()
	l.validateWarmup()
	l.validateExpect()
	l.validateExternal()
	l.validateShard()
}

func (l *loader) validateLoad() {
	w := &l.Workload
	if l.Records > 0 {
		if l.Duration = 0; l.isSet("duration") {
			l.conflict("records duration", "give the load as duration or as records, not both")
		}
	}
	switch planned := l.Planned(); {
	case planned > maxRecords:
		l.conflict("workload.rate duration", "rate and duration come to %d records; the limit is %d", planned, int64(maxRecords))
	case planned == 0 && !w.Rate.IsMax():
		l.conflict("workload.rate duration", "rate and duration come to no records at all")
	case l.Length() > maxLength:
		l.conflict("records workload.rate", "at this rate the load would last more than %.0fh", maxLength.Hours())
	}
	switch {
	case l.Records > 0 && w.Rate.Shape != "":
		l.conflict("workload.rate records", "a rate that changes is laid over a duration; give that in place of records")
	case w.Rate.Shape == "burst" && w.Rate.At >= l.Duration:
		l.conflict("workload.rate duration", "the burst is not before the end of the load (%v)", l.Duration)
	case w.Backlog > 0 && w.Rate.IsMax():
		l.conflict("workload.backlog", "a backlog needs a rate other than max")
	case l.Records > 0 && w.Backlog >= l.Records:
		l.conflict("workload.backlog records", "the backlog is part of records, and must be smaller")
	}
	if w.Producers > w.Entities {
		l.conflict("workload.producers workload.entities", "%d producers need as many entities, since an entity has one writer", w.Producers)
	}

	if w.Handover.At == 0 && (l.isSet("workload.handover.partitioner") || l.isSet("workload.handover.share")) {
		l.conflict("workload.handover.partitioner workload.handover.share workload.handover.at", "a handover needs workload.handover.at")
	}
	if length := l.Length(); length > 0 && w.Handover.At >= length {
		l.conflict("workload.handover.at duration records workload.rate", "the handover is not before the end of the load (%v)", length)
	}
	if w.Transaction.Records == 0 && w.Transaction.Abort > 0 {
		l.conflict("workload.transaction.abort workload.transaction.records", "aborting needs workload.transaction.records")
	}
	if w.Transaction.Records > 0 && l.Client != props.FranzGo {
		l.conflict("workload.transaction.records client", "transactions run on franz-go's producer; set client: franz-go")
	}
}

var propertyName = regexp.MustCompile(`^[a-z0-9]+([._-][a-z0-9]+)*$`)

// topicSetting is a topic property as the topic or else the broker gives it, with the key it came from.
func (l *loader) topicSetting(topicName, brokerName string) (value, path string) {
	if v, ok := l.Topic.Config[topicName]; ok {
		return v, "topic.config." + topicName
	}
	return l.Cluster.Config[brokerName], "cluster.config." + brokerName
}

const minISR = "min.insync.replicas"

func (l *loader) validateCluster() {
	t := &l.Topic
	switch t.chosen = l.isSet("topic.replication"); {
	case l.Input.External: // see On
	case !t.chosen:
		t.Replication = min(t.Replication, l.Cluster.Brokers)
	case t.Replication > l.Cluster.Brokers:
		l.conflict("topic.replication cluster.brokers", "%d replicas need as many brokers, and there are %d; lower it or raise cluster.brokers",
			t.Replication, l.Cluster.Brokers)
	}

	if value, path := l.topicSetting(minISR, minISR); !l.isSet(path) {
		if !l.Input.External {
			t.Config[minISR] = strconv.Itoa(min(2, t.Replication))
		}
	} else if n, err := strconv.Atoi(value); err != nil || n < 1 {
		l.refuse(path, "\"%s\": use a whole number, 1 or more", printable(value))
	} else if n > t.Replication {
		l.conflict(path+" topic.replication cluster.brokers", "%d replicas can never be in sync when there are %d; lower it or raise topic.replication", n, t.Replication)
	}
	if value, path := l.topicSetting("cleanup.policy", "log.cleanup.policy"); strings.Contains(strings.ToLower(value), "compact") {
		l.refuse(path, "a compacted topic drops records by design, so it cannot be checked; use delete")
	}

	for _, name := range slices.Sorted(maps.Keys(t.Config)) {
		if !slices.Contains(props.TopicNames(), name) {
			l.refuse("topic.config."+name, "not a topic property of Kafka%s", spelling.DidYouMean(name, props.TopicNames()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Cluster.Config)) {
		switch path := "cluster.config." + name; {
		case props.Reserved(name):
			l.refuse(path, "orderbench sets this itself, to keep the cluster on loopback and whole; remove it")
		case !propertyName.MatchString(name) || !props.IsBrokerName(name):
			l.refuse(path, "not a broker property of Kafka%s", spelling.DidYouMean(name, props.BrokerNames()))
		case strings.ContainsAny(l.Cluster.Config[name], "\r\n\x00"):
			l.refuse(path, "the value must be one line")
		}
	}
	if l.Embedded && len(l.Cluster.Config) > 0 {
		l.Notes = append(l.Notes, "cluster.config is not applied: the embedded cluster is not Kafka")
	}
}

func (l *loader) adopt(section string, r props.Resolved) map[string]string {
	own := map[string]string{"producer": "workload.command", "consumer": "app.command"}[section]
	for _, p := range r.Problems {
		path, hint := section+"."+p.Name, spelling.DidYouMean(p.Name, p.Known)
		if p.Foreign && l.isSet(own) && propertyName.MatchString(p.Name) {
			l.Notes = append(l.Notes, path+" is passed to "+own+" unchecked")
			continue
		} else if p.Foreign && l.set[path].imported {
			hint = "; --set " + path + "=null runs without it"
		}
		l.conflict(path+" "+section+".session.timeout.ms client", "%s%s", p.Cause, hint)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Harmless)) {
		if !l.isSet(own) || leadsElsewhere(name) {
			l.Notes = append(l.Notes, fmt.Sprintf("%s.%s is not applied: %s", section, name, r.Harmless[name]))
		}
	}
	for _, note := range r.Notes {
		l.Notes = append(l.Notes, section+"."+note)
	}
	return r.Effective
}

func (l *loader) validateProducer() {
	p, resolved := props.ResolveProducer(l.Client, l.Producer.Given)
	l.Producer.Effective = l.adopt("producer", resolved)
	if l.Workload.Transaction.Records > 0 && !p.Idempotent {
		l.conflict("producer.enable.idempotence", "transactions need idempotence")
	}

	if p.NeedsKeys && l.Workload.Key == workloads.KeyNone && l.Workload.Command == nil {
		l.conflict("producer.partitioner workload.key", "it puts every record with no key in one partition, which orderbench does not model")
	}
	// A lone record travels with its key and a batch's header.
	need := l.Workload.Size + l.Workload.KeySize() + 80
	limit := 1_048_588
	value, path := l.topicSetting("max.message.bytes", "message.max.bytes")
	if n, err := strconv.Atoi(value); err == nil {
		limit = n
	}
	switch most := min(p.RequestBytes, p.BufferBytes); {
	case need > limit:
		l.conflict("workload.size "+path, "a record needs %d bytes and the topic takes %d; raise topic.config.max.message.bytes", need, limit)
	case need > most:
		l.conflict("workload.size producer.max.request.size producer.message.max.bytes producer.buffer.memory producer.batch.size",
			"a record needs %d bytes and the producer's request or buffer limit is %d; raise that limit", need, most)
	case p.BatchBytes > limit && l.Client == props.Java:
		p.BatchBytes = limit
		l.Notes = append(l.Notes, "producer.batch.size is held to the topic's max.message.bytes; the Java client gets there by splitting refused batches")
	}
	if l.Client == props.Java && !p.IgnoreKeys && l.Workload.Key != workloads.KeyNone && l.Topic.Partitions*p.BatchBytes > p.BufferBytes {
		l.Notes = append(l.Notes, "producer.buffer.memory has no room for a batch of batch.size for each partition, so batches go nearly empty, as the Java client's would")
	}
	l.Producer.Typed = p
}

func (l *loader) validateApp() {
	c, resolved := props.ResolveConsumer(l.Client, l.Consumer.Given)
	l.Consumer.Typed, l.Consumer.Effective = c, l.adopt("consumer", resolved)
	a := &l.App
	switch auto := c.AutoCommit; {
	case auto == nil:
	case *auto && !l.isSet("app.commit"):
		a.Commit = client.CommitAuto
	case *auto != (a.Commit == client.CommitAuto):
		l.conflict("consumer.enable.auto.commit app.commit", "contradicts app.commit: %s; remove one of them", a.Commit)
	}
	if a.Commit == client.CommitEach && a.Workers > 1 {
		l.conflict("app.commit app.workers", "committing each record in turn needs a single worker")
	}
	if a.Members*a.Concurrency > 1024 {
		l.conflict("app.concurrency app.members", "members times concurrency is %d; the limit is 1024 consumers", a.Members*a.Concurrency)
	}
	if a.Dependency.Time == 0 && (l.isSet("app.dependency.capacity") || l.isSet("app.dependency.limit")) {
		l.conflict("app.dependency.capacity app.dependency.limit app.dependency.time", "a dependency needs app.dependency.time")
	}
	if a.FailRate == 1 && a.OnFailure == app.Retry {
		l.conflict("app.failure.rate app.failure.then", "a handler that always fails and retries in place would never finish")
	}
}

// validateWarmup gives the warm-up its default: a tenth of the load, up to 5 s, and over before
// anything that it could hide.
func (l *loader) validateWarmup() {
	length := l.Length()
	first := maxLength
	for _, f := range l.Scenario.Faults {
		first = min(first, f.At)
	}
	switch {
	case !l.isSet("warmup") && length == 0 && first == maxLength:
		l.Warmup = -1
	case !l.isSet("warmup"):
		l.Warmup = min(length/10, 5*time.Second, first)
	case length > 0 && l.Warmup >= length:
		l.conflict("warmup duration records", "the warm-up is part of the load, and must be shorter than it (%v)", length)
	case l.Warmup > first:
		l.conflict("warmup", "the warm-up would hide the fault at %v; shorten it", first)
	}
}

// parseExpect reads the expectations that were written down, and returns those that are well formed.
func (l *loader) parseExpect() map[string]expect.Bound {
	metrics, bounds := map[string]expect.Metric{}, map[string]expect.Bound{}
	for _, m := range expect.Metrics() {
		metrics[m.Name] = m
	}
	names := slices.Sorted(maps.Keys(metrics))
	for name, text := range l.setExpect {
		path := "expect." + name
		m, known := metrics[name]
		bound, err := m.Parse(text)
		switch hint := spelling.DidYouMean(name, names); {
		case !known && hint != "":
			l.refuse(path, "not a metric%s", hint)
		case !known:
			l.refuse(path, "not a metric; use %s", oneOf(names))
		case err != nil:
			l.refuse(path, "\"%s\": %v", printable(text), err)
		default:
			bounds[name] = bound
		}
	}
	return bounds
}

func (l *loader) validateExpect() {
	l.Expect = expect.Defaults(l.Producer.Typed.Idempotent)
	for name, bound := range l.parseExpect() {
		switch path := "expect." + name; {
		case bound.IsAny():
		case strings.HasPrefix(name, "ledger.") && l.App.Sink != "ledger":
			l.conflict(path+" app.sink", "is measured only with app.sink: ledger")
		case name == "recovery" && len(l.Scenario.Faults) == 0:
			l.refuse(path, "is measured only in a run with faults")
		case strings.HasPrefix(name, "latency.ack.") && l.Producer.Typed.Acks == 0:
			l.refuse(path, "is not measured with acks=0, where nothing is acknowledged")
		}
		l.Expect[name] = strings.TrimSpace(l.setExpect[name])
	}
}
