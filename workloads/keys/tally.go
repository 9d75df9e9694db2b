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

// Tally counts each distinct key of one column. It has an index of its own, over memory that never
// moves, because a Go map of ten million strings takes several times the time and the memory.
type Tally struct {
	Name           string
	Records, Nulls int64 // Records includes the nulls

	distinct int
	text     [][]byte  // blocks of keys, end to end
	entries  [][]entry // pages of them, by id
	index    []uint64  // open addressing: the key's hash in the high half, and its id plus one in the low
	seed     maphash.Seed
	touched  uint64 // keeps warm's loads from being optimised away
}

type entry struct {
	count int64
	at    uint64 // the block, the offset in it and the length, in 20, 22 and 22 bits
}

const (
	pageBits  = 14
	blockBits = 22 // a block is larger than the longest key
	blockMask = 1<<blockBits - 1
)

// null stands where a key's id would, for a record with no key.
const null = -1

func newTally(name string) *Tally {
	return &Tally{Name: name, index: make([]uint64, 1<<10), seed: maphash.MakeSeed()}
}

// Distinct is how many different keys there are. Their ids count from 0.
func (t *Tally) Distinct() int { return t.distinct }

func (t *Tally) entry(id int) *entry { return &t.entries[id>>pageBits][id&(1<<pageBits-1)] }

// Key is the key with the given id.
func (t *Tally) Key(id int) []byte {
	at := t.entry(id).at
	from := at >> blockBits & blockMask
	return t.text[at>>(2*blockBits)][from : from+at&blockMask : from+at&blockMask]
}

// Count is how many records had the key with the given id.
func (t *Tally) Count(id int) int64 { return t.entry(id).count }

func (t *Tally) hash(key []byte) uint64 { return maphash.Bytes(t.seed, key) >> 32 }

// warm touches what adding keys with these hashes will, a level at a time. The processor overlaps
// these cache misses, and could not overlap those of one add with the next.
func (t *Tally) warm(hashes []uint64) {
	mask := uint64(len(t.index) - 1)
	for _, hash := range hashes {
		t.touched += t.index[hash&mask]
	}
	for _, hash := range hashes {
		if slot := t.index[hash&mask]; slot>>32 == hash && slot != 0 {
			t.touched += t.entry(int(uint32(slot)) - 1).at
		}
	}
	for _, hash := range hashes {
		if slot := t.index[hash&mask]; slot>>32 == hash && slot != 0 {
			if key := t.Key(int(uint32(slot)) - 1); len(key) > 0 {
				t.touched += uint64(key[0])
			}
		}
	}
}

// add counts n records with a key, which is nil if they had none, and returns its id.
func (t *Tally) add(key []byte, hash uint64, n int64) int {
	if t.Records += n; key == nil {
		t.Nulls += n
		return null
	}
	mask := uint64(len(t.index) - 1)
	slot := hash & mask
	for ; t.index[slot] != 0; slot = (slot + 1) & mask {
		if id := int(uint32(t.index[slot])) - 1; t.index[slot]>>32 == hash && bytes.Equal(t.Key(id), key) {
			t.entry(id).count += n
			return id
		}
	}

	if last := len(t.text) - 1; last < 0 || len(t.text[last])+len(key) > blockMask {
		t.text = append(t.text, make([]byte, 0, blockMask))
	}
	id, block := t.distinct, &t.text[len(t.text)-1]
	if id>>pageBits == len(t.entries) {
		t.entries = append(t.entries, make([]entry, 1<<pageBits))
	}
	*t.entry(id) = entry{n, uint64(len(t.text)-1)<<(2*blockBits) | uint64(len(*block))<<blockBits | uint64(len(key))}
	*block, t.distinct = append(*block, key...), id+1
	if t.index[slot] = hash<<32 | uint64(id+1); t.distinct > len(t.index)/3*2 {
		t.grow()
	}
	return id
}

func (t *Tally) grow() {
	old := t.index
	t.index = make([]uint64, 2*len(old))
	mask := uint64(len(t.index) - 1)
	for _, used := range old {
		if used != 0 {
			slot := used >> 32 & mask
			for t.index[slot] != 0 {
				slot = (slot + 1) & mask
			}
			t.index[slot] = used
		}
	}
}

// Busiest is the ids of the n keys with the most records, most first.
func (t *Tally) Busiest(n int) []int {
	var ids []int
	trim := func() {
		slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(t.Count(b), t.Count(a)) })
		ids = ids[:min(n, len(ids))]
	}
	var floor int64
	for id := range t.distinct {
		if t.Count(id) > floor {
			if ids = append(ids, id); len(ids) >= 2*n {
				trim()
				floor = t.Count(ids[n-1])
			}
		}
	}
	trim()
	return ids
}
