package idset

import "math/bits"

// words maps keys to words that are not zero. Checking a disordered history waits on memory for every
// record, and with open addressing it waits once, where a Go map would twice or more.
type words struct {
	slots []slot // a power of two of them, at most three quarters used
	used  int
}

type slot struct {
	key  ID
	word uint64 // zero if the slot is free
}

// home is where the search for a key starts. It depends on the table's size, so that keys taken in order
// from one table do not pile up in another.
func (t *words) home(key ID) int {
	const odd, other = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	hi, lo := bits.Mul64(uint64(key)^uint64(len(t.slots))*odd, other)
	return int(hi^lo) & (len(t.slots) - 1)
}

// find gives the key's slot, or the free one where it would go. The table must have slots.
func (t *words) find(key ID) int {
	i := t.home(key)
	for t.slots[i].word != 0 && t.slots[i].key != key {
		i = (i + 1) & (len(t.slots) - 1)
	}
	return i
}

// set turns on the bits of mask, and reports whether any was off.
func (t *words) set(key ID, mask uint64) bool {
	if 4*t.used >= 3*len(t.slots) {
		old := t.slots
		t.slots = make([]slot, max(2*len(old), 8))
		for _, s := range old {
			if s.word != 0 {
				t.slots[t.find(s.key)] = s
			}
		}
	}
	s := &t.slots[t.find(key)]
	was := s.word
	if *s = (slot{key, was | mask}); was == 0 {
		t.used++
	}
	return s.word != was
}

// unset turns off the bits of mask, and reports whether any was on.
func (t *words) unset(key ID, mask uint64) bool {
	if t.used == 0 {
		return false
	}
	i := t.find(key)
	if t.slots[i].word&mask == 0 {
		return false
	}
	if t.slots[i].word &^= mask; t.slots[i].word == 0 {
		t.used--
		t.closeGap(i)
	}
	return true
}

// closeGap moves back the keys whose search would otherwise stop at a slot that has become free.
func (t *words) closeGap(gap int) {
	last := len(t.slots) - 1
	for i := (gap + 1) & last; t.slots[i].word != 0; i = (i + 1) & last {
		if (i-t.home(t.slots[i].key))&last >= (i-gap)&last {
			t.slots[gap], t.slots[i] = t.slots[i], slot{}
			gap = i
		}
	}
}
