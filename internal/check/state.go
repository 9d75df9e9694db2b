package check

import (
	"maps"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// blame notes an event that may leave an entity's state wrong. A ledger never recovers from its
// first such event; last-write-wins state depends only on its latest.
func (c *checker) blame(r history.Record, cause Cause, other uint32) {
	if a := &c.accounts[r.Entity]; a.blameSeq == 0 || !c.run.Ledger {
		a.blameSeq, a.blameWith, a.blame = r.Seq, other, cause
	}
}

// blameMissing notes a logged event that was never applied. Later writes hide that from a
// last-write-wins sink unless it was the entity's final event.
func (c *checker) blameMissing(r history.Record, cause Cause, other uint32) {
	if c.run.Ledger || r.Seq == c.logged.Top[r.Entity] {
		c.blame(r, cause, other)
	}
}

// judgeUnapplied reports on records that were handled and never applied.
func (c *checker) judgeUnapplied() {
	for _, i := range slices.Sorted(maps.Keys(c.unapplied)) {
		switch r, u := i.Record(), c.unapplied[i]; {
		case u.turnedAway:
			c.report(Superseded, u.cause, witness(r, u.other))
			c.blameMissing(r, u.cause, u.other)
		case u.deadLettered:
			c.blameMissing(r, DeadLettered, 0)
		}
	}
}

// findSkipped reads the log again, if some of it was never handled, to learn where those records lie.
func (c *checker) findSkipped() {
	if len(c.unapplied) == 0 && c.delivered.Size-c.vanished == c.logged.Size {
		return
	}
	skipped := idset.Sparse{}
	c.each(history.Log, func(b *history.Batch) {
		if b.Outcome == history.Damaged {
			return
		}
		committed := c.bounds(b.Partition).Committed
		for i, r := range b.Records {
			u, waiting := c.unapplied[idset.Of(r)]
			if c.neverSent(r) || u.turnedAway || u.deadLettered || (!waiting && c.delivered.Has(r)) {
				continue
			}
			if b.OffsetOf(i) >= committed || u.unfinished {
				if c.run.Ending.Drained {
					c.wholeDeliveries = false
					c.breakPremise("the application had not finished the log when the run ended")
				}
			} else if skipped.Add(r) {
				c.report(Skipped, CommitAhead, witness(r, 0))
				c.blameMissing(r, CommitAhead, 0)
			}
		}
	})
}

// judgeStates compares each entity's final state with that of its logged events, applied in order.
func (c *checker) judgeStates() {
	for e := range c.accounts {
		a, top := &c.accounts[e], c.logged.Top[e]
		right := a.lastSeq == top
		if c.run.Ledger {
			right = a.balance == c.reference.balance(uint32(e), top)
		}
		if !right && !c.doubts.about(uint32(e)) {
			w := Witness{uint32(e), a.blameSeq, a.blameWith}
			if w.Seq == 0 {
				w.Seq = max(top, a.lastSeq)
			}
			c.report(WrongState, a.blame, w)
		}
	}
}
