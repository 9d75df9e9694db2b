package check

import (
	"cmp"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// offsets is a set of offsets in one partition, as sorted spans that do not touch.
type offsets []span

type span struct{ from, to int64 }

// search finds the first span that ends at or after offset.
func (o offsets) search(offset int64) int {
	i, _ := slices.BinarySearchFunc(o, offset, func(s span, v int64) int { return cmp.Compare(s.to, v) })
	return i
}

func (o offsets) has(offset int64) bool {
	i := o.search(offset + 1)
	return i < len(o) && o[i].from <= offset
}

// end is the offset after the highest in the set.
func (o offsets) end() int64 {
	if len(o) == 0 {
		return 0
	}
	return o[len(o)-1].to
}

// with adds the offsets of a batch.
func (o offsets) with(b *history.Batch) offsets {
	s := span{b.Offset, b.Offset + int64(len(b.Records))}
	first := o.search(s.from)
	last := first
	for ; last < len(o) && o[last].from <= s.to; last++ {
		s = span{min(s.from, o[last].from), max(s.to, o[last].to)}
	}
	return slices.Replace(o, first, last, s)
}
