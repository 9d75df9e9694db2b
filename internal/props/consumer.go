package props

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Consumer is a group consumer's effective configuration.
type Consumer struct {
	Client     Client
	ServerSide bool     // the KIP-848 group protocol
	Assignors  []string // range, roundrobin, sticky or cooperative-sticky, in order of preference
	InstanceID string   // a prefix: each consumer adds its own name

	Session, Heartbeat time.Duration
	PollInterval       time.Duration
	PollRecords        int

	AutoCommit     *bool // nil if the user left it to the application
	CommitInterval time.Duration
	CommitsHanded  bool // the timer commits what was handed over, not what the application came back from
	FromLatest     bool
	ReadCommitted  bool

	FetchMinBytes, FetchMaxBytes, PartitionBytes int
	FetchWait                                    time.Duration
	RequestTimeout, MetadataAge                  time.Duration
	Retry                                        Backoff
}

// ResolveConsumer applies a client's defaults and rules to a user's consumer properties. Two
// defaults are orderbench's own: a 6 s session, so that a crash shows within a short run, and
// reading from the earliest offset.
func ResolveConsumer(client Client, given map[string]string) (Consumer, Resolved) {
	r := newReader(client, ConsumerRole, given)
	resets := by(r, []string{"earliest", "latest"},
		[]string{"earliest", "smallest", "beginning", "latest", "largest", "end"}, []string{"earliest", "latest"})
	reset := read(r, "auto.offset.reset", "earliest", func(text string) (string, error) {
		if text = strings.ToLower(text); slices.Contains(resets, text) {
			return text, nil
		} else if text == by(r, "none", "error", "none") || strings.HasPrefix(text, "by_duration:") {
			return "", fmt.Errorf("%w; use earliest or latest", errUnmodelled)
		}
		return "", errors.New("use one of " + strings.Join(resets, ", "))
	})
	c := Consumer{
		Client:     client,
		ServerSide: r.choice("group.protocol", "classic", "classic", "consumer") == "consumer",
		InstanceID: read(r, "group.instance.id", "", parseInstanceID),

		PollInterval: r.millis("max.poll.interval.ms", by(r, 300_000, 300_000, 60_000), 100),
		PollRecords:  r.integer("max.poll.records", 500, 1),

		CommitInterval: r.millis("auto.commit.interval.ms", 5000, 100),
		FromLatest:     reset == "latest" || reset == "largest" || reset == "end",
		ReadCommitted: r.choice("isolation.level", by(r, "read_uncommitted", "read_committed", "read_uncommitted"),
			"read_uncommitted", "read_committed") == "read_committed",

		FetchMinBytes:  r.integer("fetch.min.bytes", 1, 0),
		FetchMaxBytes:  r.integer("fetch.max.bytes", 50<<20, 1),
		PartitionBytes: r.integer("max.partition.fetch.bytes", 1<<20, 1),
		FetchWait:      r.millis(by(r, "fetch.max.wait.ms", "fetch.wait.max.ms", "fetch.max.wait.ms"), by(r, 500, 500, 5000), 10),
		RequestTimeout: r.millis(by(r, "request.timeout.ms", "socket.timeout.ms", "request.timeout.ms"), by(r, 30_000, 60_000, 10_000), 1000),
		MetadataAge: r.millis(by(r, "metadata.max.age.ms", "topic.metadata.refresh.interval.ms", "metadata.max.age.ms"),
			300_000, 100),
		Retry: r.backoff("retry", by(r, 100, 100, 250), by(r, 1000, 1000, 5000)),
	}
	if auto := r.choice("enable.auto.commit", "", "true", "false"); auto != "" {
		c.AutoCommit = new(auto == "true")
	}
	c.CommitsHanded = client == Librdkafka && r.boolean("enable.auto.offset.store", true)
	r.groupProtocol(&c)
	return c, r.finish()
}

func (r *reader) groupProtocol(c *Consumer) {
	const strategy, remote = "partition.assignment.strategy", "group.remote.assignor"
	c.Session = r.millis("session.timeout.ms", 6000, 100)
	c.Heartbeat = r.millis("heartbeat.interval.ms", 3000, 1)
	c.Assignors = read(r, strategy, by(r, "range,cooperative-sticky", "range,roundrobin", "cooperative-sticky"), parseAssignors)
	onBroker := r.choice(remote, "uniform", "uniform", "range")

	if !c.ServerSide {
		if r.isSet(remote) {
			r.refuse(remote, "needs group.protocol=consumer")
		}
		delete(r.Effective, remote)
		if c.Heartbeat >= c.Session {
			r.refuse("heartbeat.interval.ms", "must be below session.timeout.ms (%d)", c.Session.Milliseconds())
		}
		return
	}
	for _, name := range []string{"session.timeout.ms", "heartbeat.interval.ms", strategy} {
		if r.isSet(name) {
			r.refuse(name, "cannot be set with group.protocol=consumer, where the broker decides it; "+
				"use group.remote.assignor, or group.consumer.* in cluster.config")
		}
		delete(r.Effective, name)
	}
	c.Assignors = []string{map[string]string{"uniform": "sticky", "range": "range"}[onBroker]}
}

// parseAssignors takes Java's class names, with or without their package, and librdkafka's names.
func parseAssignors(text string) ([]string, error) {
	var assignors []string
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		name = strings.TrimPrefix(strings.TrimSpace(name), "org.apache.kafka.clients.consumer.")
		switch name = strings.TrimSuffix(name, "assignor"); name {
		case "range", "roundrobin", "sticky":
			assignors = append(assignors, name)
		case "cooperativesticky", "cooperative-sticky":
			assignors = append(assignors, "cooperative-sticky")
		default:
			err := errors.New("use range, roundrobin, sticky or cooperative-sticky, or the Java class of one")
			if strings.Contains(name, ".") { // a class of the user's own
				err = fmt.Errorf("%w; %w", errUnmodelled, err)
			}
			return nil, err
		}
	}
	return assignors, nil
}

func parseInstanceID(text string) (string, error) {
	illegal := func(c rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789._-", c)
	}
	if len(text) > 200 || strings.ContainsFunc(strings.ToLower(text), illegal) {
		return "", errors.New("use up to 200 letters, digits, dots, dashes and underscores")
	}
	return text, nil
}
