package check

import (
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// doubts is for an application that reported its effects without waiting for the harness. Each
// process's reports are in order, but the history has those of two processes in the order in which
// they happened to be read. That is their true order only if Kafka put one after the other: the same
// partition, handed over with the first owner done.
type doubts struct {
	leases   map[uint32]history.Lease
	doubtful idset.Sparse // entities, in place of sequences
	count    int64
}

// newDoubts is nil if the history has the true order throughout.
func newDoubts(run *history.Run) *doubts {
	for _, l := range run.Leases {
		if l.Unwaited {
			return &doubts{leases: run.Leases, doubtful: idset.Sparse{}}
		}
	}
	return nil
}

// ordered reports whether the history has the true order of what two leases applied.
func (d *doubts) ordered(one, other uint32) bool {
	if d == nil || one == other {
		return true
	}
	first, second := d.leases[min(one, other)], d.leases[max(one, other)]
	return first.Process == second.Process || (!first.Unwaited && !second.Unwaited) ||
		(first.Partition == second.Partition && !first.Overlapped)
}

func (d *doubts) add(entity uint32) {
	if d.doubtful.Add(history.Record{Seq: entity}) {
		d.count++
	}
}

func (d *doubts) about(entity uint32) bool {
	return d != nil && d.doubtful.Has(history.Record{Seq: entity})
}

// overlapped reports whether a lease went on, at a time that is not known, after the next had begun.
func (d *doubts) overlapped(lease uint32) bool {
	return d != nil && d.leases[lease].Unwaited && d.leases[lease].Overlapped
}

// judgeDoubts leaves open the findings that rest on order across processes.
func (c *checker) judgeDoubts() {
	if c.doubts != nil && c.doubts.count > 0 {
		c.needs(false, Reordered, Zombie, WrongState, WrongDeclines, FalseOverdrafts)
		c.breakPremise("order across processes is unknown for %d entities, which two consumers applied at once without waiting for a reply; "+
			"report records with apply to have it judged", c.doubts.count)
	}
}
