package measure

import "github.com/orderbench/orderbench/internal/history"

// leastStall is how long a partition must leave sends unanswered to count as unavailable.
const leastStall = history.Micros(2_000_000)

// stall is a span in which a partition had sends waiting and answered none.
type stall struct{ from, to history.Micros }

// stallWatch finds stalls, and counts the records that they held up.
type stallWatch struct {
	partitions map[int32]*answers
	heldUp     int64
}

type answers struct {
	last   history.Micros
	stalls []stall
}

func newStallWatch() *stallWatch { return &stallWatch{partitions: map[int32]*answers{}} }

func (w *stallWatch) of(partition int32) *answers {
	a := w.partitions[partition]
	if a == nil {
		a = new(answers)
		w.partitions[partition] = a
	}
	return a
}

func (w *stallWatch) passOver(b *history.Batch) { w.of(b.Partition).last = b.At }

func (w *stallWatch) sent(b *history.Batch) {
	if b.Partition < 0 {
		return
	}
	a := w.of(b.Partition)
	if from := max(a.last, b.Records[0].Due); b.At-from >= leastStall {
		a.stalls = append(a.stalls, stall{from, b.At})
	}
	if n := len(a.stalls); n > 0 && b.Records[0].Due < a.stalls[n-1].to {
		w.heldUp += int64(len(b.Records))
	}
	a.last = b.At
}

// near reports whether a span falls in a stall of the partition, or in the flood just after one.
func (w *stallWatch) near(partition int32, from, to history.Micros) bool {
	for _, s := range w.of(partition).stalls {
		if s.from < to && from < s.to+leastStall {
			return true
		}
	}
	return false
}

// summary is how many partitions stalled, and the longest stall.
func (w *stallWatch) summary() (partitions int, longest history.Micros) {
	for _, a := range w.partitions {
		partitions += min(len(a.stalls), 1)
		for _, s := range a.stalls {
			longest = max(longest, s.to-s.from)
		}
	}
	return partitions, longest
}
