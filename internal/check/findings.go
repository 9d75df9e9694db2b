// Package check judges a history: which promises about order and delivery broke, for which
// entities, and why. It has no Kafka, no clock and no files, and it never compares two times.
package check

import "github.com/orderbench/orderbench/internal/history"

// Name is a kind of finding.
type Name uint8

// The findings, in the order that reports list them. The last two exist only for a ledger sink.
const (
	Lost Name = iota
	Undelivered
	Corrupt
	Duplicated
	ReorderedInLog
	Split
	Vanished
	Redelivered
	Reordered
	Zombie
	Skipped
	Superseded
	WrongState
	WrongDeclines
	FalseOverdrafts
	Names // how many there are
)

func (n Name) String() string {
	return [Names]string{"lost", "undelivered", "corrupt", "duplicated", "reordered_in_log", "split",
		"vanished", "redelivered", "reordered", "zombie", "skipped", "superseded", "wrong_state",
		"ledger.wrong_declines", "ledger.false_overdrafts"}[n]
}

// Cause is why a finding happened, as read from the evidence.
type Cause uint8

// The causes.
const (
	Unexplained Cause = iota
	NoKey
	UnstableKey
	PartitionsAdded
	PartitionerMismatch
	Replay
	ProducerRetry
	Handover
	ConcurrentHandler
	Truncation
	CommitAhead
	NeverAcked
	AbortedRead
	DeadLettered
	Causes // how many there are
)

func (c Cause) String() string {
	return [Causes]string{"unexplained", "no-key", "unstable-key", "partitions-added",
		"partitioner-mismatch", "replay", "producer-retry", "handover", "concurrent-handler",
		"truncation", "commit-ahead", "never-acked", "aborted-read", "dead-lettered"}[c]
}

// Witness points at one instance of a finding.
type Witness struct {
	Entity uint32
	Seq    uint32 // the record at fault; 0 if it could not be identified
	Other  uint32 // the record that overtook it, if any
}

// cost ranks witnesses: the fewer records between the two, and the earlier, the easier to read.
func (w Witness) cost() uint64 {
	if w.Other == 0 {
		return uint64(w.Seq)
	}
	return uint64(max(w.Seq, w.Other)-min(w.Seq, w.Other))<<32 | uint64(w.Seq)
}

// Finding is all instances of one kind.
type Finding struct {
	Count     int64
	Entities  int64
	Causes    [Causes]int64
	Witnesses [Causes]Witness // the clearest instance for each cause
	// Unjudged means that the history lacks what this finding needs, so a count of 0 proves nothing.
	Unjudged bool
}

// Counts are the totals of a run. Sent is Acked + Failed + Unknown, and Aborted is part of Unknown.
type Counts struct {
	Sent     int64 `json:"sent"`
	Acked    int64 `json:"acked"`
	Failed   int64 `json:"failed"`
	Unknown  int64 `json:"unknown"`
	Aborted  int64 `json:"aborted"`
	InLog    int64 `json:"in_log"`
	Replayed int64 `json:"replayed"`
	Applied  int64 `json:"applied"`
}

// Result is what a history shows.
type Result struct {
	Counts   Counts
	Findings [Names]Finding
	Broken   []string // premises that the history itself shows did not hold
	// Comparable means that some entity has a second record in the log, so there was an order to check.
	Comparable bool
}

// place is where and how one copy of a record travelled.
type place struct {
	offset    int64
	partition int32
	lease     uint32
	flags     history.Flags
}

func placeOf(b *history.Batch, i int) place {
	return place{b.OffsetOf(i), b.Partition, b.Lease, b.Flags}
}
