package history

import "time"

// Limits of a run. Scenarios beyond them are refused, and so are histories that claim more.
const (
	MaxEntities   = 20_000_000
	MaxPartitions = 10_000
	MaxShards     = 1000
)

// Header is all that judging a run needs to know about how it was set up. It is written first.
type Header struct {
	Run      uint32    `json:"run"`
	Version  string    `json:"version"` // of orderbench
	Started  time.Time `json:"started"`
	Name     string    `json:"name"`
	Seed     uint64    `json:"seed"`
	Topic    string    `json:"topic"`
	Cluster  Cluster   `json:"cluster"`
	Producer Producer  `json:"producer"`
	Consumer string    `json:"consumer,omitempty"` // the user's own program, if that ran
	Shard    *Shard    `json:"shard,omitempty"`

	Entities    int      `json:"entities"`
	Partitions  int      `json:"partitions"` // at the start
	Rate        float64  `json:"rate"`       // the mean requested after the warm-up; 0 is as fast as possible
	Planned     int64    `json:"planned"`    // records the load should send; 0 if open-ended
	Size        int      `json:"size"`
	Key         string   `json:"key"`
	KeyNames    []string `json:"key_names,omitempty"` // the real keys of the first entities, if the user asked
	UnstableKey bool     `json:"unstable_key"`        // one entity's records carry different keys
	Ledger      bool     `json:"ledger"`              // the sink is a ledger, not last-write-wins state

	Expect   map[string]string `json:"expect"`   // every expectation, defaults included
	Settings map[string]string `json:"settings"` // every scenario key in use, with effective client properties
	Notes    []string          `json:"notes"`    // what was asked for and not applied, and the like
}

// Shard is a run's place among the equal parts of a larger one.
type Shard struct {
	Index int `json:"index"` // from 0
	Count int `json:"count"`
}

// Cluster says where the run took place.
type Cluster struct {
	Kind      string `json:"kind"`
	Brokers   int    `json:"brokers"`
	Bootstrap string `json:"bootstrap"`
	Image     string `json:"image,omitempty"`
	ID        string `json:"id,omitempty"`       // of an external cluster
	Security  string `json:"security,omitempty"` // of an external cluster, in words
	Reused    bool   `json:"reused,omitempty"`   // an earlier run had kept it up
	Simulated bool   `json:"simulated"`
}

// Producer says which producer ran.
type Producer struct {
	Client     string `json:"client"`
	Ran        string `json:"ran"` // in words
	Imitation  bool   `json:"imitation"`
	Idempotent bool   `json:"idempotent"`
}

// Lease is one consumer's unbroken ownership of one partition. It is written when it begins and
// again when it changes.
type Lease struct {
	ID        uint32 `json:"id"`
	Partition int32  `json:"partition"`
	Member    string `json:"member"`
	From      Micros `json:"from"`
	To        Micros `json:"to,omitempty"`

	// The rest is for a consumer of the user's own.
	Process    uint32 `json:"process,omitempty"`
	Unwaited   bool   `json:"unwaited,omitempty"`   // it reported effects after the fact
	Overlapped bool   `json:"overlapped,omitempty"` // it went on after a later lease of the partition had begun
}

// Fault is one occurrence of a scheduled fault.
type Fault struct {
	Do         string  `json:"do"`
	Target     string  `json:"target"`
	Synthetic  bool    `json:"synthetic"`
	Start      Micros  `json:"start"`
	Struck     Micros  `json:"struck"` // when injecting it was complete
	End        Micros  `json:"end"`    // when it was healed
	Proven     bool    `json:"proven"` // it did what it is named for
	Evidence   string  `json:"evidence"`
	Partitions []int32 `json:"partitions,omitempty"` // those it aimed at; none means all
}

// Sample is one look at each partition. A position that could not be read is Nowhere.
type Sample struct {
	At        Micros  `json:"at"`
	End       []int64 `json:"end"`
	Committed []int64 `json:"committed"`
	Handled   []int64 `json:"handled"` // the offset after the last one that the application finished

	Buffered  float64       `json:"buffered"`  // the share of the producers' buffers that awaits an outcome
	Consumers []ConsumerUse `json:"consumers"` // those that are running
}

// ConsumerUse is the totals of one consumer so far, as an application's own metrics would have them.
type ConsumerUse struct {
	Name     string `json:"name"`
	Busy     Micros `json:"busy"`               // with a poll in hand
	Done     int64  `json:"done"`               // deliveries dealt with
	Repeated int64  `json:"repeated,omitempty"` // of those, the ones dealt with before
	Failures int64  `json:"failures,omitempty"`
	Failing  Micros `json:"failing,omitempty"` // of Busy, on attempts that failed and the waits after them
	Waiting  Micros `json:"waiting,omitempty"` // of Busy, on a dependency that was slower than its best
}

// BrokerUse is the totals of one broker since it last started.
type BrokerUse struct {
	At      Micros `json:"at"`
	ID      int32  `json:"id"`
	CPU     Micros `json:"cpu"`
	Disk    uint64 `json:"disk"`    // bytes of the topic that it holds
	Network uint64 `json:"network"` // bytes sent and received
}

// Load is the span during which records were due.
type Load struct {
	Start Micros `json:"start"`
	End   Micros `json:"end"`
	CPU   Micros `json:"cpu"`   // that the harness used meanwhile
	Cores int    `json:"cores"` // that the machine has
}

// Bounds is the state of one partition when the run ended.
type Bounds struct {
	Start     int64 `json:"start"`
	End       int64 `json:"end"`
	Committed int64 `json:"committed"`
}

// Ending is written last. A history without one is of a run that did not finish.
type Ending struct {
	Partitions []Bounds `json:"partitions"`
	Flushed    bool     `json:"flushed"` // every send got its outcome from the producer, not from giving up on it
	Drained    bool     `json:"drained"` // commits reached the log end with handlers idle
	Audited    bool     `json:"audited"` // the log stream holds the whole of a settled log
	Broken     []string `json:"broken"`  // premises that did not hold, in words

	SendErrors map[string]int64 `json:"send_errors,omitempty"` // what producers reported, and how often
	Notes      []string         `json:"notes,omitempty"`       // what else a user should know
}

// Event is one entry of the events file. Exactly one field is set.
type Event struct {
	Header *Header    `json:"header,omitempty"`
	Lease  *Lease     `json:"lease,omitempty"`
	Fault  *Fault     `json:"fault,omitempty"`
	Sample *Sample    `json:"sample,omitempty"`
	Broker *BrokerUse `json:"broker,omitempty"`
	Load   *Load      `json:"load,omitempty"`
	Ending *Ending    `json:"ending,omitempty"`
}

// Run is a run's events, gathered.
type Run struct {
	Header
	Load    Load
	Leases  map[uint32]Lease
	Faults  []Fault
	Samples []Sample
	Brokers []BrokerUse
	Ending  Ending
	Damage  error // why the events are incomplete, if they are
}

func (r *Run) add(e Event) {
	switch {
	case e.Header != nil:
		r.Header = *e.Header
	case e.Lease != nil:
		r.Leases[e.Lease.ID] = *e.Lease
	case e.Fault != nil:
		r.Faults = append(r.Faults, *e.Fault)
	case e.Sample != nil:
		r.Samples = append(r.Samples, *e.Sample)
	case e.Broker != nil:
		r.Brokers = append(r.Brokers, *e.Broker)
	case e.Load != nil:
		r.Load = *e.Load
	case e.Ending != nil:
		r.Ending = *e.Ending
	}
}
