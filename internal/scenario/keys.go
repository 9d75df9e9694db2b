package scenario

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/workloads"
	"github.com/orderbench/orderbench/workloads/keys"
)

// Limits of a scenario, beyond those that its history sets.
const (
	maxRecords = math.MaxUint32 // what one entity's sequence can count to
	maxLength  = 7 * 24 * time.Hour
	maxSize    = 64 << 20
	maxFaults  = 10_000
)

// key ties one scenario key to its field. The one table of them drives reading and writing.
type key struct {
	path string
	set  func(text string) error
	get  func() string // "" leaves the key out of a written scenario
}

// when leaves a key out of a written scenario unless it is in use.
func (k key) when(used func() bool) key {
	get := k.get
	k.get = func() string {
		if used() {
			return get()
		}
		return ""
	}
	return k
}

func (s *Scenario) keys() []key {
	w, a := &s.Workload, &s.App
	sampled := func() bool { return w.Sample.File != "" }
	madeUp := func() bool { return !sampled() }
	handover := func() bool { return w.Handover.At > 0 }
	transactions := func() bool { return w.Transaction.Records > 0 }
	failures := func() bool { return a.FailRate > 0 }
	dependency := func() bool { return a.Dependency.Time > 0 }
	external := func() bool { return s.External }
	return []key{
		text("name", &s.Name),
		text("about", &s.About),
		field("seed", &s.Seed, parseSeed, func(v uint64) string { return strconv.FormatUint(v, 10) }),
		duration("duration", &s.Duration, time.Millisecond).when(func() bool { return s.Records == 0 }),
		integer("records", &s.Records, 1, maxRecords).when(func() bool { return s.Records > 0 }),
		duration("warmup", &s.Warmup, 0).when(func() bool { return s.Warmup >= 0 }),
		duration("drain", &s.Drain, time.Second),
		choice("client", &s.Client, props.Java, props.Librdkafka, props.FranzGo),
		integer("cluster.brokers", &s.Cluster.Brokers, 1, 20),
		integer("cluster.controllers", &s.Cluster.Controllers, 1, 9),
		integer("topic.partitions", &s.Topic.Partitions, 1, history.MaxPartitions),
		integer("topic.replication", &s.Topic.Replication, 1, 20),
		field("workload.rate", &w.Rate, workloads.ParseRate, workloads.Rate.String),
		integer("workload.backlog", &w.Backlog, 0, maxRecords).when(func() bool { return w.Backlog > 0 }),
		integer("workload.entities", &w.Entities, 1, history.MaxEntities).when(madeUp),
		field("workload.skew", &w.Skew, workloads.ParseSkew, workloads.Skew.String).when(madeUp),
		verbatim("workload.keys.file", &w.Sample.File),
		verbatim("workload.keys.column", &w.Sample.Column),
		choice("workload.keys.input", &w.Sample.Form, keys.Auto, keys.Lines, keys.Counts, keys.CSV, keys.JSONL).when(sampled),
		boolean("workload.keys.show", &w.Sample.Show).when(sampled),
		choice("workload.key", &w.Key, workloads.KeyEntity, workloads.KeyNone, workloads.KeyRandom, workloads.KeyEventType),
		field("workload.size", &w.Size, sizeBetween(history.StampSize, maxSize), strconv.Itoa),
		percent("workload.compressible", &w.Compressible),
		integer("workload.producers", &w.Producers, 1, 256),
		command("workload.command", &w.Command),
		duration("workload.handover.at", &w.Handover.At, time.Millisecond).when(handover),
		choice("workload.handover.partitioner", &w.Handover.Partitioner, props.Murmur2, props.CRC32, props.FNV1a).when(handover),
		percent("workload.handover.share", &w.Handover.Share).when(handover),
		integer("workload.transaction.records", &w.Transaction.Records, 1, 1_000_000).when(transactions),
		percent("workload.transaction.abort", &w.Transaction.Abort).when(transactions),
		command("app.command", &a.Command),
		integer("app.members", &a.Members, 1, 256),
		integer("app.concurrency", &a.Concurrency, 1, 64),
		field("app.handler", &a.Handler, app.ParseDelay, app.Delay.String),
		integer("app.workers", &a.Workers, 1, 1024),
		choice("app.dispatch", &a.Dispatch, app.ByPartition, app.ByKey, app.ToAny),
		choice("app.commit", &a.Commit, client.CommitAfter, client.CommitEach, client.CommitBefore, client.CommitAuto),
		choice("app.guard", &a.Guard, app.NoGuard, app.Dedupe, app.Version),
		choice("app.sink", &a.Sink, "state", "ledger"),
		percent("app.failure.rate", &a.FailRate).when(failures),
		choice("app.failure.then", &a.OnFailure, app.Retry, app.Swallow, app.DeadLetter).when(failures),
		duration("app.failure.backoff", &a.Backoff, time.Millisecond).when(func() bool { return failures() || dependency() }),
		duration("app.dependency.time", &a.Dependency.Time, time.Microsecond).when(dependency),
		integer("app.dependency.capacity", &a.Dependency.Capacity, 1, 1_000_000).when(dependency),
		integer("app.dependency.limit", &a.Dependency.Limit, 0, 1_000_000).when(dependency),
		duration("app.liveness", &a.Liveness, 0).when(func() bool { return a.Liveness > 0 }),
		rate("limits.rate", &s.Limits.Rate).when(external),
		field("limits.bytes", &s.Limits.Bytes, sizeBetween(1, 1<<50), strconv.Itoa).when(external),
		integer("limits.partitions", &s.Limits.Partitions, 1, history.MaxPartitions).when(external),
		text("shows.finding", &s.Shows.Finding),
		text("shows.cause", &s.Shows.Cause),
	}
}

// section is a part of a scenario whose keys are not ours to list.
type section struct {
	path   string
	values map[string]string
}

func (s *Scenario) sections() []section {
	return []section{
		{"cluster.config", s.Cluster.Config}, {"topic.config", s.Topic.Config},
		{"producer", s.Producer.Given}, {"consumer", s.Consumer.Given}, {"expect", s.setExpect},
	}
}

// faultKeys are the keys of one entry of faults, other than do.
func faultKeys(f *chaos.Fault) []key {
	return []key{
		duration("at", &f.At, 0),
		field("target", &f.Target, parseWord, func(v string) string { return v }),
		duration("for", &f.For, 0),
		duration("every", &f.Every, 100*time.Millisecond).when(func() bool { return f.Every > 0 }),
		duration("by", &f.By, time.Millisecond),
		percent("cpu", &f.CPU),
		integer("count", &f.Count, 1, history.MaxPartitions).when(func() bool { return f.Count > 0 }),
		boolean("drain", &f.Drain),
		rate("rate", &f.Rate),
		boolean("keys", &f.Keys),
	}
}

func isCommand(path string) bool {
	return strings.HasSuffix(path, "workload.command") || strings.HasSuffix(path, "app.command")
}

func command(path string, to *[]string) key {
	return field(path, to, parseCommand, func(v []string) string { return shellquote.Join(v...) })
}

func parseCommand(text string) ([]string, error) {
	args, err := shellquote.Split(text)
	if err != nil || len(args) == 0 {
		return nil, errors.New("give a program and its arguments, with every quote closed")
	}
	return args, nil
}
