package check

import (
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// account is what the application has done to one entity.
type account struct {
	top       place // where the highest applied record was first applied from
	topSeq    uint32
	lastSeq   uint32 // the state of a last-write-wins sink
	balance   int64  // of a ledger sink, relative to the opening balance
	blameSeq  uint32 // the event that best explains a wrong final state; 0 if none
	blameWith uint32
	blame     Cause
}

// unapplied is what became of a record that was delivered and has never been applied.
type unapplied struct {
	turnedAway, deadLettered, unfinished bool
	cause                                Cause // why it was late, if it was turned away
	other                                uint32
}

// application is the state that reading the deliveries builds.
type application struct {
	accounts  []account
	delivered idset.Dense
	unapplied map[idset.ID]unapplied
	positions map[int32]offsets  // delivered under any lease, by partition
	byLease   map[uint32]offsets // delivered under each lease
	vanished  int64              // delivered identities that are not in the log
	zombies   *zombies
	troubles  []troubled
	doubts    *doubts
}

func (c *checker) readDeliveries() {
	c.application = application{
		accounts: make([]account, c.run.Entities), delivered: idset.NewDense(c.run.Entities),
		unapplied: map[idset.ID]unapplied{}, positions: map[int32]offsets{}, byLease: map[uint32]offsets{},
		zombies: newZombies(), doubts: newDoubts(c.run),
	}
	if c.run.Ledger {
		c.reference = newReference(&c.logged)
	}
	c.each(history.Deliveries, c.zombies.survey)
	c.zombies.rewind()
	c.wholeDeliveries = c.each(history.Deliveries, c.deliver)
	if c.wholeDeliveries {
		c.judgeUnapplied()
		if c.wholeLog {
			c.findSkipped()
		}
	}
	c.judgeTroubles()
	if c.settled() {
		c.judgeStates()
	}
}

func (c *checker) deliver(b *history.Batch) {
	if b.Outcome == history.Damaged {
		c.reportDamaged(b)
		return
	}
	anyLease, thisLease := c.positions[b.Partition], c.byLease[b.Lease]
	mayRepeat := b.Offset < anyLease.end()
	overtakers, olderLeases := c.zombies.step(b)

	for i, r := range b.Records {
		if c.neverSent(r) {
			continue // the log pass has called it corrupt
		}
		at := placeOf(b, i)
		first := c.delivered.Add(r)
		if first && c.wholeLog && !c.logged.Has(r) {
			c.reportVanished(r, at)
		}
		// Offsets are reused after a truncation, so the record itself must be a repeat too.
		again := !first && mayRepeat && anyLease.has(at.offset) && !thisLease.has(at.offset)
		if again {
			c.report(Redelivered, Handover, witness(r, 0))
		}
		fresh := first // never applied before
		if !first {
			_, fresh = c.unapplied[idset.Of(r)]
		}
		if b.Outcome != history.Applied {
			if fresh {
				c.noteUnapplied(r, at, b.Outcome)
			}
			continue
		}
		if fresh && !first {
			delete(c.unapplied, idset.Of(r))
		}
		if overtakers != nil && overtakers[r.Entity] >= r.Seq {
			if c.doubts.overlapped(b.Lease) {
				c.doubts.add(r.Entity)
			} else {
				c.report(Zombie, Handover, witness(r, overtakers[r.Entity]))
			}
		}
		for _, older := range olderLeases {
			older[r.Entity] = max(older[r.Entity], r.Seq)
		}
		c.apply(r, at, fresh, again)
	}
	c.positions[b.Partition], c.byLease[b.Lease] = anyLease.with(b), thisLease.with(b)
}

func (c *checker) apply(r history.Record, at place, fresh, again bool) {
	c.Counts.Applied++
	a := &c.accounts[r.Entity]
	known := c.doubts == nil || a.topSeq == 0 || c.doubts.ordered(a.top.lease, at.lease)
	if !known {
		c.doubts.add(r.Entity)
	}
	if r.Seq > a.topSeq {
		a.top, a.topSeq = at, r.Seq
	} else if known {
		cause := c.whyLate(at, a.top)
		if fresh {
			c.report(Reordered, cause, witness(r, a.topSeq))
		} else if again {
			cause = Handover
		}
		c.blame(r, cause, a.topSeq)
	}
	a.lastSeq = r.Seq
	if c.run.Ledger {
		c.post(a, r, fresh)
	}
}

func (c *checker) noteUnapplied(r history.Record, at place, outcome history.Outcome) {
	u := c.unapplied[idset.Of(r)]
	if a := &c.accounts[r.Entity]; outcome == history.TurnedAway && !u.turnedAway {
		u.turnedAway, u.cause, u.other = true, c.whyLate(at, a.top), a.topSeq
	}
	u.deadLettered = u.deadLettered || outcome == history.DeadLettered
	u.unfinished = u.unfinished || outcome == history.Unfinished
	c.unapplied[idset.Of(r)] = u
}

func (c *checker) reportVanished(r history.Record, at place) {
	c.vanished++
	cause, gone := c.whyGone(at)
	if c.aborted.Has(r) {
		cause, gone = AbortedRead, true
	}
	if gone {
		c.report(Vanished, cause, witness(r, 0))
		c.blame(r, cause, 0)
	}
}
