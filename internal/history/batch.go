// Package history is the record of a run: the stamp inside each Kafka record, what happened to the
// record at each stage, the events around it, and the versioned, checksummed files that hold them.
package history

import "time"

// Micros is a time in microseconds since the run began, or a span of them.
type Micros int64

// ToMicros converts a duration.
func ToMicros(d time.Duration) Micros { return Micros(d / time.Microsecond) }

// Duration converts m back to a duration.
func (m Micros) Duration() time.Duration { return time.Duration(m) * time.Microsecond }

// Seconds is m in seconds.
func (m Micros) Seconds() float64 { return float64(m) / 1e6 }

// Clock is the one monotonic clock of a run.
type Clock struct{ Origin time.Time }

// Now is the time since the clock's origin.
func (c Clock) Now() Micros { return ToMicros(time.Since(c.Origin)) }

// Record identifies one event of one entity. Sequences start at 1.
type Record struct {
	Entity uint32
	Seq    uint32
	Due    Micros // when the load should have sent it
}

// Flags say how a record was produced. They travel in its stamp.
type Flags uint8

// The flags. Their values are part of the saved format.
const (
	Warmup  Flags = 1 << iota // left out of latency and throughput
	Replay                    // a copy sent again from the dead-letter topic
	Unkeyed                   // placed without regard to a key
	Handed                    // placed by the second partitioner, after a handover
)

// Outcome is what became of a record at one stage.
type Outcome uint8

// The outcomes. Their values are part of the saved format.
const (
	Acked        Outcome = iota + 1 // sends: the broker confirmed it
	Failed                          // sends: it provably never left the client
	Unknown                         // sends: it may or may not be in the log
	Aborted                         // sends: its transaction was aborted
	Stored                          // log: a reader of the topic gets it
	Damaged                         // log, deliveries: its stamp does not verify
	Applied                         // deliveries: its effect reached the sink
	TurnedAway                      // deliveries: a guard refused it
	DeadLettered                    // deliveries: it went to the dead-letter topic
	Dropped                         // deliveries: lost to a crash or a swallowed failure
	Unfinished                      // deliveries: still in hand when the harness stopped
)

func (o Outcome) String() string {
	names := [...]string{"", "acked", "failed", "unknown", "aborted", "stored", "damaged",
		"applied", "turned away", "dead-lettered", "dropped", "unfinished"}
	if int(o) >= len(names) {
		return "invalid"
	}
	return names[o]
}

// Nowhere stands for a partition or an offset that is not known.
const Nowhere = -1

// Head is what the records of a batch have in common.
type Head struct {
	Outcome   Outcome
	Flags     Flags
	Partition int32
	Lease     uint32 // deliveries only; a higher lease began later
	Offset    int64  // of the first record
	At        Micros // when the outcome was known; zero in the log
}

// OffsetOf is the offset of the batch's i-th record.
func (h *Head) OffsetOf(i int) int64 {
	if h.Offset < 0 {
		return Nowhere
	}
	return h.Offset + int64(i)
}

// Batch is a run of records that shared one outcome at consecutive offsets.
type Batch struct {
	Head
	Records []Record
}

// Stream names one of the three stages at which records are seen.
type Stream string

// The streams, which are also the names of their files.
const (
	Sends      Stream = "sends"      // one outcome for each record given to a producer
	Log        Stream = "log"        // the final audit, each partition in offset order
	Deliveries Stream = "deliveries" // one outcome for each delivery, in the order effects applied
)

// Source gives the batches of a stream in order, as often as asked. A batch is valid only during
// the call. An error means that the batches given were a true prefix of the stream, not all of it.
type Source interface {
	Each(Stream, func(*Batch)) error
}

// Joiner gathers single records into batches, for stages that learn of them one at a time.
type Joiner struct {
	Emit func(*Batch)
	open Batch
}

// Add extends the open batch with r if it can, and otherwise emits that batch and opens another.
func (j *Joiner) Add(h Head, r Record) {
	next := j.open.Head
	next.Offset = next.OffsetOf(len(j.open.Records))
	if h != next || len(j.open.Records) == 0 {
		j.Flush()
		j.open.Head = h
	}
	j.open.Records = append(j.open.Records, r)
}

// Flush emits the open batch, if there is one.
func (j *Joiner) Flush() {
	if len(j.open.Records) > 0 {
		j.Emit(&j.open)
		j.open.Records = j.open.Records[:0]
	}
}

// Memory is a Source held in memory, for histories that are written out by hand or generated.
type Memory map[Stream][]Batch

// Each implements Source.
func (m Memory) Each(s Stream, fn func(*Batch)) error {
	for i := range m[s] {
		fn(&m[s][i])
	}
	return nil
}
