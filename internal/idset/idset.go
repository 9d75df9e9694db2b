// Package idset holds sets of record identities in memory that follows entities and anomalies, not
// the number of records.
package idset

import (
	"iter"
	"math/bits"

	"github.com/orderbench/orderbench/internal/history"
)

// ID is a record's identity, ordered by entity and then sequence.
type ID uint64

// Of is the identity of r.
func Of(r history.Record) ID { return ID(r.Entity)<<32 | ID(r.Seq) }

// Record is the record with this identity, without its due time.
func (i ID) Record() history.Record { return history.Record{Entity: uint32(i >> 32), Seq: uint32(i)} }

// Sparse is a set that costs memory only for its members, 64 neighbours to a word. Its zero value is empty.
type Sparse struct{ words }

// Has reports whether r is in the set.
func (s *Sparse) Has(r history.Record) bool { return s.used > 0 && s.holds(Of(r)) }

func (s *Sparse) holds(id ID) bool { return s.slots[s.find(id>>6)].word&(1<<(id&63)) != 0 }

// Add reports whether r was new.
func (s *Sparse) Add(r history.Record) bool { return s.set(Of(r)>>6, 1<<(r.Seq&63)) }

// All gives the members in no particular order.
func (s *Sparse) All() iter.Seq[history.Record] {
	return func(yield func(history.Record) bool) {
		for _, at := range s.slots {
			for word := at.word; word != 0; word &= word - 1 {
				if !yield((at.key<<6 | ID(bits.TrailingZeros64(word))).Record()) {
					return
				}
			}
		}
	}
}

// addRange adds from up to, and not including, to.
func (s *Sparse) addRange(from, to ID) {
	for from < to {
		n := min(64-from&63, to-from)
		s.set(from>>6, ^uint64(0)>>(64-n)<<(from&63))
		from += n
	}
}

// Dense is a set that holds nearly every sequence of each entity up to some top. It keeps the tops
// and the holes below them.
type Dense struct {
	Top   []uint32
	Holes Sparse
	Size  int64
}

// NewDense makes an empty set for entities 0 to entities-1.
func NewDense(entities int) Dense { return Dense{Top: make([]uint32, entities)} }

// Has reports whether r is in the set.
func (d *Dense) Has(r history.Record) bool { return r.Seq <= d.Top[r.Entity] && !d.Holes.Has(r) }

// Add reports whether r was new.
func (d *Dense) Add(r history.Record) bool {
	if top := d.Top[r.Entity]; r.Seq > top {
		if r.Seq > top+1 {
			d.Holes.addRange(Of(r)-ID(r.Seq-top-1), Of(r))
		}
		d.Top[r.Entity] = r.Seq
	} else if !d.Holes.unset(Of(r)>>6, 1<<(r.Seq&63)) {
		return false
	}
	d.Size++
	return true
}
