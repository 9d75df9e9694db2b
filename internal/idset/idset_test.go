package idset

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/orderbench/orderbench/internal/history"
)

func TestTheSetsAgreeWithAMap(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		entities, seqs := 1+rng.IntN(60), 1+rng.Uint32N(300)
		draw := func() history.Record {
			return history.Record{Entity: uint32(rng.IntN(entities)), Seq: 1 + rng.Uint32N(seqs)}
		}
		dense, sparse, want := NewDense(entities), Sparse{}, map[history.Record]bool{}
		// Enough draws to fill most holes, so that words are freed as well as taken.
		for range 5 * entities * int(seqs) {
			r, probe := draw(), draw()
			if d, s := dense.Add(r), sparse.Add(r); d == want[r] || s == want[r] {
				t.Fatalf("seed %d: %v was there: %t, yet new to Dense: %t, to Sparse: %t", seed, r, want[r], d, s)
			}
			want[r] = true
			if d, s := dense.Has(probe), sparse.Has(probe); d != want[probe] || s != want[probe] {
				t.Fatalf("seed %d: %v is there: %t, yet Dense says %t, Sparse %t", seed, probe, want[probe], d, s)
			}
		}
		below := 0
		for _, top := range dense.Top {
			below += int(top)
		}
		members, holes := slices.Collect(sparse.All()), slices.Collect(dense.Holes.All())
		if len(members) != len(want) || dense.Size != int64(len(want)) || len(holes) != below-len(want) {
			t.Fatalf("seed %d: %d members, size %d and %d holes, for %d of %d records", seed, len(members), dense.Size, len(holes), len(want), below)
		}
		if slices.ContainsFunc(members, func(r history.Record) bool { return !want[r] }) || slices.ContainsFunc(holes, dense.Has) {
			t.Fatalf("seed %d: a stranger among the members, or a member among the holes", seed)
		}
	}
}
