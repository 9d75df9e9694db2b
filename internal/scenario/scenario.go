// Package scenario is what a run is asked to do: the schema and its defaults, loading with overrides,
// validation that reports every problem at once, and the built-in catalogue.
package scenario

import (
	"maps"
	"time"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
	"github.com/orderbench/orderbench/workloads"
	"github.com/orderbench/orderbench/workloads/keys"
)

// Scenario is a valid scenario with every default filled in. docs/scenario.md describes each key.
type Scenario struct {
	Name, About string
	Seed        uint64
	Duration    time.Duration // 0 if the load is given in records
	Records     int64
	Warmup      time.Duration // negative if it is the first tenth of the records
	Drain       time.Duration // the most that consumers get to catch up after the load
	Client      props.Client

	Cluster  Cluster
	Topic    Topic
	Workload Workload
	Producer Properties[props.Producer]
	Consumer Properties[props.Consumer]
	App      App
	Faults   []chaos.Fault
	Expect   map[string]string // defaults included
	Shows    Shows
	Shard    Shard

	External bool // it runs on brokers that are not orderbench's own
	Limits   Limits
	Access   secure.Access

	Notes []string // what a user should know about how the scenario was understood

	setExpect  map[string]string // the expectations that were written down
	connection map[string]string // the properties that Access came from
}

// Cluster is the brokers of a run.
type Cluster struct {
	Brokers, Controllers int
	Config               map[string]string
}

// Topic is the topic that a run creates.
type Topic struct {
	Partitions, Replication int
	Config                  map[string]string

	chosen bool // the replication was written down
}

// Workload is the load.
type Workload struct {
	Rate         workloads.Rate
	Backlog      int64
	Entities     int
	Skew         workloads.Skew
	Key          workloads.Key
	Sample       KeySample
	Size         int
	Compressible float64
	Producers    int
	Command      []string
	Handover     Handover
	Transaction  Transaction
}

// Handover moves some entities to a second producer, once their sends are acknowledged.
type Handover struct {
	At          time.Duration // 0 is never
	Partitioner props.Hash
	Share       float64
}

// Transaction makes the producers transactional.
type Transaction struct {
	Records int // 0 is no transactions
	Abort   float64
}

// Properties are a client's properties as given, and what they come to.
type Properties[T props.Producer | props.Consumer] struct {
	Given     map[string]string
	Effective map[string]string
	Typed     T
}

// App is the modelled application.
type App struct {
	Command              []string
	Members, Concurrency int
	Commit               client.Commit
	Sink                 string
	Liveness             time.Duration // a pod whose poll takes longer is killed and restarted; 0 is no probe
	app.Config
}

// Shows is what a catalogue entry demonstrates.
type Shows struct{ Finding, Cause string }

func defaults() *Scenario {
	return &Scenario{
		Seed: 7, Duration: 30 * time.Second, Drain: 5 * time.Minute, Client: props.Java,
		Cluster: Cluster{Brokers: 3, Controllers: 1, Config: map[string]string{}},
		Topic:   Topic{Partitions: 12, Replication: 3, Config: map[string]string{}},
		Workload: Workload{
			Rate: workloads.Steady(5000), Entities: 10_000, Skew: workloads.Skew{Zipf: 1.1}, Key: workloads.KeyEntity, Size: 256,
			Sample: KeySample{Form: keys.Auto}, Compressible: 0.5, Producers: 1, Handover: Handover{Partitioner: props.CRC32, Share: 0.5},
		},
		Producer: Properties[props.Producer]{Given: map[string]string{}},
		Consumer: Properties[props.Consumer]{Given: map[string]string{}},
		App: App{Members: 4, Concurrency: 1, Commit: client.CommitAfter, Sink: "state", Config: app.Config{
			Handler: app.Delay{A: 200 * time.Microsecond, B: 200 * time.Microsecond}, Workers: 1, Dispatch: app.ByPartition,
			Guard: app.NoGuard, OnFailure: app.Retry, Backoff: 100 * time.Millisecond,
			Dependency: app.Dependency{Capacity: 4},
		}},
		Limits:    Limits{Rate: 10_000, Bytes: 1 << 30, Partitions: 100},
		setExpect: map[string]string{},
	}
}

// Length is how long the load lasts, or 0 if that depends on how fast it goes.
func (s *Scenario) Length() time.Duration {
	if pace := s.Pace(); s.Records > 0 && pace != nil {
		return pace.Due(float64(s.Records))
	}
	return s.Duration
}

// Planned is how many records the load sends, or 0 if that depends on how fast it goes.
func (s *Scenario) Planned() int64 {
	if pace := s.Pace(); s.Records == 0 && pace != nil {
		return pace.Count(s.Duration)
	}
	return s.Records
}

// Pace is when records are due, or nil if they go as fast as they can.
func (s *Scenario) Pace() workloads.Pace {
	if s.Workload.Rate.IsMax() {
		return nil
	}
	return s.Workload.Rate.Pace(s.Duration, s.Workload.Backlog)
}

// Unkeyed reports whether records are placed without regard to a key.
func (s *Scenario) Unkeyed() bool {
	return s.Workload.Key == workloads.KeyNone || s.Producer.Typed.IgnoreKeys
}

// UsesDeadLetters reports whether the run needs a dead-letter topic.
func (s *Scenario) UsesDeadLetters() bool {
	return s.App.FailRate > 0 && s.App.OnFailure == app.DeadLetter
}

// Same reports whether two scenarios can share a cluster.
func (c Cluster) Same(other Cluster) bool {
	return c.Brokers == other.Brokers && c.Controllers == other.Controllers && maps.Equal(c.Config, other.Config)
}

// Rehearsal is the scenario with no faults, cut to at most the given length, and barely drained.
func (s *Scenario) Rehearsal(most time.Duration) *Scenario {
	short := *s
	short.Faults, short.Drain, short.Workload.Handover.At = nil, time.Second, 0
	if length := s.Length(); length == 0 || length > most {
		short.Duration, short.Records, short.Warmup = most, 0, 0
	}
	return &short
}
