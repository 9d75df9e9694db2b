package check

import (
	"cmp"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// zombies tracks what later leases applied while an earlier lease of the same partition still had
// work to come. A first pass learns where each lease ends, so leases that do not overlap cost nothing.
type zombies struct {
	batch  int // counts the applied batches of the current pass
	leases map[uint32]*lease
	open   map[int32][]*lease // by partition, in order of id: those with batches still to come
	older  []map[uint32]uint32
}

type lease struct {
	id        uint32
	lastBatch int
	overtaken map[uint32]uint32 // by entity, the highest sequence that a later lease has applied
}

func newZombies() *zombies { return &zombies{leases: map[uint32]*lease{}, open: map[int32][]*lease{}} }

func (z *zombies) survey(b *history.Batch) {
	if b.Outcome != history.Applied {
		return
	}
	l := z.leases[b.Lease]
	if l == nil {
		l = &lease{id: b.Lease}
		z.leases[b.Lease] = l
		z.open[b.Partition] = append(z.open[b.Partition], l)
	}
	z.batch++
	l.lastBatch = z.batch
}

func (z *zombies) rewind() {
	z.batch = 0
	for _, open := range z.open {
		slices.SortFunc(open, func(a, b *lease) int { return cmp.Compare(a.id, b.id) })
	}
}

// step moves to the next batch. It returns what later leases have applied, if anything, and the
// tables of earlier leases that this batch must be entered in.
func (z *zombies) step(b *history.Batch) (overtakers map[uint32]uint32, older []map[uint32]uint32) {
	if b.Outcome != history.Applied {
		return nil, nil
	}
	z.batch++
	z.older = z.older[:0]
	open := z.open[b.Partition]
	for i, l := range open {
		if l.id == b.Lease {
			overtakers = l.overtaken
			if l.lastBatch == z.batch {
				z.open[b.Partition], l.overtaken = slices.Delete(open, i, i+1), nil
			}
			break
		}
		if l.overtaken == nil {
			l.overtaken = map[uint32]uint32{}
		}
		z.older = append(z.older, l.overtaken)
	}
	return overtakers, z.older
}
