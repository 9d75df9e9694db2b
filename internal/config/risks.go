package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/props"
)

// Risk is a way in which the configuration can lose or reorder records.
type Risk struct {
	Scenario string `json:"scenario"` // the catalogue entry that shows it
	Why      string `json:"why"`
	Fix      string `json:"fix"`
}

// failover is a little more than a cluster takes to replace a broker that has died.
const failover = 15 * time.Second

// risks leaves out those of a role that the files are not about.
func (im *Import) risks(r *Review, p props.Producer, c props.Consumer) []Risk {
	risks := []Risk{}
	var values map[string]Value
	about := func(role props.Role) bool { return len(im.Roles) == 0 || slices.Contains(im.Roles, role) }
	at := func(name string) string {
		return fmt.Sprintf("%s=%s (%s)", name, values[name].Value, values[name].Source)
	}
	risk := func(present bool, scenario, fix, why string, args ...any) {
		if present {
			risks = append(risks, Risk{scenario, fmt.Sprintf(why, args...), fix})
		}
	}

	if values = r.Producer; about(props.ProducerRole) {
		off := at("enable.idempotence")
		if im.Client == props.Java && values["enable.idempotence"].Source == (Source{}).String() {
			off = at("acks") + " silently turns idempotence off"
		}
		retries, class := !p.Idempotent && p.Retries > 0, values["partitioner.class"].Value
		risk(p.Acks != -1, "acks-one", "acks=all", "%s: a record that no follower has yet is lost with its leader.", at("acks"))
		risk(retries && p.InFlight > 1, "retry-reorder", "enable.idempotence=true, with acks=all",
			"%s, and with %s a retried batch lands behind later ones.", off, at("max.in.flight.requests.per.connection"))
		risk(retries && p.Acks != 0, "retry-duplicates", "enable.idempotence=true, with acks=all",
			"%s, so a batch whose acknowledgement is lost is written twice.", off)
		risk(p.Retries == 0, "no-retries", "leave retries unset", "%s: a passing error leaves a gap in an entity's events.", at("retries"))
		risk(p.Retries > 0 && p.DeliveryTimeout > 0 && p.DeliveryTimeout < failover, "no-retries", "leave delivery.timeout.ms unset",
			"%s: sends are given up before a dead broker is replaced.", at("delivery.timeout.ms"))
		spreads := p.IgnoreKeys || strings.HasSuffix(class, ".RoundRobinPartitioner")
		risk(spreads, "unkeyed", "use a partitioner that hashes the key", "The partitioner takes no notice of keys, so an entity is spread over partitions.")
		risk(!spreads && p.Hash != props.Murmur2, "mixed-partitioners", "partitioner=murmur2_random, once the topic has drained",
			"%s: a Java producer on the same topic would put the same key in another partition.", at("partitioner"))
		risk(!spreads && class != "", "mixed-partitioners", "give every producer of the topic the same partitioner",
			"%s: any other producer on the same topic may put the same key in another partition.", at("partitioner.class"))
	}

	if values = r.Consumer; about(props.ConsumerRole) {
		auto := c.AutoCommit != nil && *c.AutoCommit
		risk(auto && c.CommitsHanded, "commit-ahead", "enable.auto.offset.store=false, and store each offset once it is handled",
			"%s with %s commits records as they are handed over, so a crash can skip one.", at("enable.auto.commit"), at("enable.auto.offset.store"))
		if auto && !c.CommitsHanded && im.Client != props.Librdkafka {
			r.Notes = append(r.Notes, "auto-commit is safe only if each poll is finished before the next, and not handed to other threads")
		}
		each := c.PollInterval / time.Duration(c.PollRecords)
		risk(im.Client == props.Java && each < 100*time.Millisecond, "poll-interval-loop", "lower max.poll.records, or raise max.poll.interval.ms",
			"%s and %s leave %v for each record; a slower consumer is replaced while it is still writing.", at("max.poll.interval.ms"), at("max.poll.records"), each)
		risk(r.Producer["transactional.id"].Value != "" && !c.ReadCommitted, "aborted-read", "isolation.level=read_committed",
			"The producer has transactions, and with %s the consumer applies those that were aborted.", at("isolation.level"))
	}
	if s := im.find("", asyncAcks); s != nil {
		risk(true, "worker-pool", "keep each key on one thread", "%s (%s): records are handled out of order.", s.Key, s.Source)
	}
	if s := im.find("", retryTopics); s != nil {
		risk(true, "dlq-replay", "retry in place", "%s (%s): a record that failed comes back after its successors.", s.Key, s.Source)
	}
	return risks
}
