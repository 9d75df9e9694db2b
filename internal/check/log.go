package check

import (
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// home is the first partition in which an entity was seen, and its highest sequence there.
type home struct {
	partition int32
	top       uint32
	flags     history.Flags
	seen      bool
	split     bool
}

// logReader holds what is needed only while the final log is read.
type logReader struct {
	*checker
	homes   []home
	abroad  map[uint64]uint32 // the highest sequence of an entity in each further partition
	replays idset.Sparse
}

// readLog finds what the log alone shows, and reports whether its stream was whole.
func (c *checker) readLog() bool {
	l := logReader{c, make([]home, c.run.Entities), map[uint64]uint32{}, idset.Sparse{}}
	whole := c.each(history.Log, l.read)
	// Replays join last, so that an original read after its replay is not taken for a copy.
	for r := range l.replays.All() {
		c.logged.Add(r)
	}
	return whole
}

func (l *logReader) read(b *history.Batch) {
	l.Counts.InLog += int64(len(b.Records))
	if b.Outcome == history.Damaged {
		l.reportDamaged(b)
		return
	}
	l.occupied[b.Partition] = l.occupied[b.Partition].with(b)
	for _, r := range b.Records {
		if l.neverSent(r) {
			l.report(Corrupt, Unexplained, witness(r, 0))
			continue
		}
		if l.failed.Has(r) || l.aborted.Has(r) {
			l.report(Corrupt, Unexplained, witness(r, 0))
		}
		h := &l.homes[r.Entity]
		if !h.seen {
			*h = home{partition: b.Partition, flags: b.Flags, seen: true}
		}
		if h.partition != b.Partition && !h.split {
			h.split = true
			l.report(Split, l.whyApart(h.flags, b.Flags), witness(r, h.top))
		}
		if b.Flags&history.Replay != 0 {
			l.Counts.Replayed++
			l.replays.Add(r)
			continue
		}

		top := h.top
		if h.partition == b.Partition {
			h.top = max(top, r.Seq)
		} else {
			key := uint64(r.Entity)<<32 | uint64(b.Partition)
			if top = l.abroad[key]; r.Seq > top {
				l.abroad[key] = r.Seq
			}
		}
		if !l.logged.Add(r) {
			l.report(Duplicated, ProducerRetry, witness(r, 0))
		} else if r.Seq < top {
			l.report(ReorderedInLog, ProducerRetry, witness(r, top))
		}
	}
}

// reportDamaged counts each position with a bad stamp once, whoever read it.
func (c *checker) reportDamaged(b *history.Batch) {
	for i := range b.Records {
		if at := (position{b.Partition, b.OffsetOf(i)}); !c.damaged[at] {
			c.damaged[at] = true
			c.report(Corrupt, Unexplained, Witness{})
		}
	}
}
