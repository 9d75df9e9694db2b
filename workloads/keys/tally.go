// Package keys reads a sample of real keys and says what it would do to a topic's partitions.
package keys

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
)

// Limits of a sample.
const (
	MaxDistinct = 50_000_000
	MaxLine     = 1 << 20
)

// Tally counts each distinct key of one column. Keys lie end to end in one block, under an index of
// its own, because a Go map of ten million strings takes several times the time and the memory.
type Tally struct {
	Name           string
	Records, Nulls int64 // Records includes the nulls

	text   []byte
	ends   []int
	counts []int64
	index  []uint64 // open addressing: the key's hash in the high half, and its id plus one in the low
	seed   maphash.Seed
}

// null stands where a key's id would, for a record with no key.
const null = -1

func newTally(name string) *Tally {
	return &Tally{Name: name, index: make([]uint64, 1<<10), seed: maphash.MakeSeed()}
}

// Distinct is how many different keys there are. Their ids count from 0.
func (t *Tally) Distinct() int { return len(t.ends) }

// Key is the key with the given id.
func (t *Tally) Key(id int) []byte {
	if id == 0 {
		return t.text[:t.ends[0]:t.ends[0]]
	}
	return t.text[t.ends[id-1]:t.ends[id]:t.ends[id]]
}

// Count is how many records had the key with the given id.
func (t *Tally) Count(id int) int64 { return t.counts[id] }

// add counts n records with a key, which is nil if they had none, and returns its id.
func (t *Tally) add(key []byte, n int64) int {
	if t.Records += n; key == nil {
		t.Nulls += n
		return null
	}
	hash, mask := maphash.Bytes(t.seed, key)>>32, uint64(len(t.index)-1)
	slot := hash & mask
	for ; t.index[slot] != 0; slot = (slot + 1) & mask {
		if id := int(uint32(t.index[slot])) - 1; t.index[slot]>>32 == hash && bytes.Equal(t.Key(id), key) {
			t.counts[id] += n
			return id
		}
	}
	t.text = append(roomFor(t.text, len(key)+1), key...)
	t.ends, t.counts = append(roomFor(t.ends, 1), len(t.text)), append(roomFor(t.counts, 1), n)
	if t.index[slot] = hash<<32 | uint64(len(t.ends)); len(t.ends) > len(t.index)/3*2 {
		t.grow()
	}
	return len(t.ends) - 1
}

// roomFor doubles a full slice. Left to append, a large one grows by a quarter and is copied far more.
func roomFor[T byte | int | int64](s []T, n int) []T {
	if len(s)+n > cap(s) {
		return slices.Grow(s, len(s)+n)
	}
	return s
}

func (t *Tally) grow() {
	old := t.index
	t.index = make([]uint64, 2*len(old))
	mask := uint64(len(t.index) - 1)
	for _, entry := range old {
		if entry != 0 {
			slot := entry >> 32 & mask
			for t.index[slot] != 0 {
				slot = (slot + 1) & mask
			}
			t.index[slot] = entry
		}
	}
}

// Busiest is the ids of the n keys with the most records, most first.
func (t *Tally) Busiest(n int) []int {
	var ids []int
	trim := func() {
		slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(t.counts[b], t.counts[a]) })
		ids = ids[:min(n, len(ids))]
	}
	var floor int64
	for id, count := range t.counts {
		if count > floor {
			if ids = append(ids, id); len(ids) >= 2*n {
				trim()
				floor = t.counts[ids[n-1]]
			}
		}
	}
	trim()
	return ids
}
