package check

import (
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// sighting is one record at one stage. The oracle works on flat lists of them, straight from the
// definitions in docs/findings.md, and shares no code with the checker.
type sighting struct {
	history.Head
	entity, seq uint32
}

func (s sighting) is(o sighting) bool { return s.entity == o.entity && s.seq == o.seq }
func (s sighting) replay() bool       { return s.Flags&history.Replay != 0 }
func (s sighting) applied() bool      { return s.Outcome == history.Applied }

func flat(batches []history.Batch) (all []sighting) {
	for _, b := range batches {
		for i, r := range b.Records {
			s := sighting{b.Head, r.Entity, r.Seq}
			s.Offset = b.OffsetOf(i)
			all = append(all, s)
		}
	}
	return all
}

func where(all []sighting, keep func(sighting) bool) []sighting {
	return slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return !keep(s) })
}

var some = slices.ContainsFunc[[]sighting]

// verdicts is what the oracle finds: each instance's entity, and the causes where it judges them.
type verdicts struct {
	entities [Names][]uint32
	causes   [Names][Causes]int64
}

func (v *verdicts) add(n Name, s sighting, cause Cause) {
	v.entities[n] = append(v.entities[n], s.entity)
	v.causes[n][cause]++
}

const noEntity = ^uint32(0)

func oracle(run *history.Run, h history.Memory) *verdicts {
	v := new(verdicts)
	sends, everything := flat(h[history.Sends]), flat(h[history.Log])
	wasSent := func(s sighting) bool { return s.Outcome != history.Damaged && some(sends, s.is) }
	log, deliveries := where(everything, wasSent), where(flat(h[history.Deliveries]), wasSent)

	gone := func(s sighting) Cause {
		reused := some(everything, func(o sighting) bool {
			return o.Outcome == history.Stored && o.Partition == s.Partition && o.Offset == s.Offset
		})
		if s.Offset >= 0 && (reused || s.Offset >= run.Ending.Partitions[s.Partition].End) {
			return Truncation
		}
		return Unexplained
	}
	apart := func(a, b sighting) Cause {
		switch {
		case (a.Flags|b.Flags)&history.Unkeyed != 0:
			return NoKey
		case run.UnstableKey:
			return UnstableKey
		case a.Flags&history.Handed != b.Flags&history.Handed:
			return PartitionerMismatch
		case len(run.Ending.Partitions) > run.Partitions:
			return PartitionsAdded
		}
		return Unexplained
	}
	late := func(s, first sighting) Cause {
		switch {
		case s.replay():
			return Replay
		case s.Partition != first.Partition:
			return apart(s, first)
		case s.Offset > first.Offset:
			return ProducerRetry
		case s.Lease != first.Lease:
			return Handover
		case s.Offset < first.Offset:
			return ConcurrentHandler
		}
		return Unexplained
	}

	for _, s := range sends {
		switch {
		case some(log, s.is) || s.Outcome == history.Aborted:
		case s.Outcome == history.Acked:
			v.add(Lost, s, gone(s))
		default:
			v.add(Undelivered, s, NeverAcked)
		}
	}
	for _, s := range everything {
		if s.Outcome == history.Damaged {
			v.add(Corrupt, sighting{entity: noEntity}, Unexplained)
		} else if !some(sends, func(o sighting) bool { return o.is(s) && o.Outcome != history.Failed && o.Outcome != history.Aborted }) {
			v.add(Corrupt, s, Unexplained)
		}
	}
	for i, s := range log {
		mine := where(log[:i], func(o sighting) bool { return o.entity == s.entity })
		if len(mine) > 0 && s.Partition != mine[0].Partition && !slices.Contains(v.entities[Split], s.entity) {
			v.add(Split, s, apart(s, mine[0]))
		}
		originals := where(mine, func(o sighting) bool { return !o.replay() })
		switch {
		case s.replay():
		case some(originals, s.is):
			v.add(Duplicated, s, ProducerRetry)
		case some(originals, func(o sighting) bool { return o.Partition == s.Partition && o.seq > s.seq }):
			v.add(ReorderedInLog, s, ProducerRetry)
		}
	}

	for i, s := range deliveries {
		before := deliveries[:i]
		if !some(before, s.is) && !some(log, s.is) {
			cause := gone(s)
			if some(sends, func(o sighting) bool { return o.is(s) && o.Outcome == history.Aborted }) {
				cause = AbortedRead
			}
			v.add(Vanished, s, cause)
		}
		here := where(before, func(o sighting) bool { return o.Partition == s.Partition && o.Offset == s.Offset })
		if some(before, s.is) && len(here) > 0 && !some(here, func(o sighting) bool { return o.Lease == s.Lease }) {
			v.add(Redelivered, s, Handover)
		}

		applied := where(before, func(o sighting) bool { return o.applied() && o.entity == s.entity })
		var top sighting
		for _, o := range applied {
			if o.seq > top.seq {
				top = o
			}
		}
		if s.applied() && !some(applied, s.is) && top.seq > s.seq {
			v.add(Reordered, s, late(s, top))
		}
		if s.applied() && some(applied, func(o sighting) bool { return o.Partition == s.Partition && o.Lease > s.Lease && o.seq >= s.seq }) {
			v.add(Zombie, s, Handover)
		}
		turnedAway := func(o sighting) bool { return o.is(s) && o.Outcome == history.TurnedAway }
		if turnedAway(s) && !some(before, turnedAway) && !some(deliveries, func(o sighting) bool { return o.is(s) && o.applied() }) {
			v.add(Superseded, s, late(s, top))
		}
	}
	for i, s := range log {
		if !some(log[:i], s.is) && !some(deliveries, func(o sighting) bool { return o.is(s) && o.Outcome != history.Dropped }) {
			v.add(Skipped, s, CommitAhead)
		}
	}

	for entity := range uint32(run.Entities) {
		mine := func(o sighting) bool { return o.entity == entity }
		want := slices.SortedFunc(slices.Values(where(log, mine)), func(a, b sighting) int { return int(a.seq) - int(b.seq) })
		judgeEntity(v, run.Ledger, slices.CompactFunc(want, sighting.is), where(where(deliveries, mine), sighting.applied), entity)
	}
	return v
}

func judgeEntity(v *verdicts, ledger bool, want, got []sighting, entity uint32) {
	// play applies events to a fresh sink. It returns the final state, and which of them met trouble.
	play := func(events []sighting) (state int, troubled []int) {
		if !ledger {
			for _, e := range events {
				state = int(e.seq)
			}
			return state, nil
		}
		state = 1000
		for i, e := range events {
			amount := []int{1000, -200, 200, -900, -100}[e.seq%5]
			if amount < 0 && state+amount < 0 {
				if troubled = append(troubled, i); amount == -900 {
					continue
				}
			}
			state += amount
		}
		return state, troubled
	}
	right, expected := play(want)
	state, troubled := play(got)
	if state != right {
		v.add(WrongState, sighting{entity: entity}, Unexplained)
	}
	for _, i := range troubled {
		switch s := got[i]; {
		case !some(want, s.is) || slices.ContainsFunc(expected, func(j int) bool { return want[j].is(s) }):
		case s.seq%5 != 3:
			v.add(FalseOverdrafts, s, Unexplained)
		case !some(got[:i], s.is):
			v.add(WrongDeclines, s, Unexplained)
		}
	}
}
