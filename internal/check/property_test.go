package check

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/orderbench/orderbench/internal/history"
)

// generate makes a complete history in which anything may go wrong, each thing with a chance of its own.
func generate(seed uint64) (*history.Run, history.Memory) {
	rng := rand.New(rand.NewPCG(seed, 0))
	chance := func() func() bool {
		p := []float64{0, 0, 0.02, 0.2}[rng.IntN(4)]
		return func() bool { return rng.Float64() < p }
	}
	scatter, lose, repeat, swap, odd, crash, mishandle := chance(), chance(), chance(), chance(), chance(), chance(), chance()
	partitions := 1 + rng.IntN(3)
	run := &history.Run{
		Header: history.Header{Entities: 1 + rng.IntN(4), Partitions: partitions - rng.IntN(2), UnstableKey: rng.IntN(5) == 0, Ledger: rng.IntN(2) == 0},
		Ending: history.Ending{Flushed: true, Drained: true, Audited: true, Partitions: make([]history.Bounds, partitions)},
	}
	h := history.Memory{}
	joiner := func(s history.Stream) *history.Joiner {
		return &history.Joiner{Emit: func(b *history.Batch) {
			h[s] = append(h[s], history.Batch{Head: b.Head, Records: slices.Clone(b.Records)})
		}}
	}
	add := func(j *history.Joiner, s sighting) { j.Add(s.Head, history.Record{Entity: s.entity, Seq: s.seq}) }
	sends, log, deliveries := joiner(history.Sends), joiner(history.Log), joiner(history.Deliveries)

	seen := make([][]sighting, partitions) // what consumers can get, some of it later truncated
	seqs := make([]uint32, run.Entities)
	var late []sighting
	store := func(s sighting) {
		bounds := &run.Ending.Partitions[s.Partition]
		if odd() {
			bounds.End++ // a transaction marker
		}
		s.Outcome, s.Offset = history.Stored, bounds.End
		bounds.End++
		bounds.Committed = bounds.End
		add(log, s)
		seen[s.Partition] = append(seen[s.Partition], s)
	}
	for range rng.IntN(160) {
		s := sighting{entity: uint32(rng.IntN(run.Entities))}
		seqs[s.entity]++
		s.seq, s.Partition, s.Outcome = seqs[s.entity], int32(int(s.entity)%partitions), history.Acked
		if scatter() {
			s.Partition, s.Flags = int32(rng.IntN(partitions)), []history.Flags{0, history.Unkeyed, history.Handed}[rng.IntN(3)]
		}
		if s.Offset = run.Ending.Partitions[s.Partition].End; odd() {
			s.Outcome = []history.Outcome{history.Failed, history.Unknown, history.Aborted}[rng.IntN(3)]
		}
		add(sends, s)
		switch {
		case lose():
			if rng.IntN(2) == 0 {
				seen[s.Partition] = append(seen[s.Partition], s)
			}
		case swap():
			late = append(late, s)
		default:
			store(s)
		}
		if repeat() {
			s.Flags |= history.Flags(rng.IntN(2)) * history.Replay
			late = append(late, s)
		}
		if len(late) > 0 && rng.IntN(3) == 0 {
			store(late[0])
			late = late[1:]
		}
		if bounds := &run.Ending.Partitions[s.Partition]; odd() && rng.IntN(5) == 0 {
			stray := sighting{history.Head{Outcome: history.Stored, Partition: s.Partition, Offset: bounds.End}, s.entity, 1000}
			if bounds.End++; rng.IntN(2) == 0 {
				stray.Outcome, stray.entity, stray.seq = history.Damaged, 0, 0
			}
			add(log, stray)
		}
	}

	type reader struct {
		lease uint32
		todo  []sighting
	}
	var readers []*reader
	for _, todo := range seen {
		readers = append(readers, &reader{uint32(len(readers) + 1), slices.Clone(todo)})
	}
	for lease := uint32(len(readers)); len(readers) > 0; {
		i := rng.IntN(len(readers))
		r := readers[i]
		for n := rng.IntN(8); n > 0 && len(r.todo) > 0; n-- {
			if len(r.todo) > 1 && swap() {
				r.todo[0], r.todo[1] = r.todo[1], r.todo[0]
			}
			s := r.todo[0]
			if r.todo, s.Lease, s.Outcome = r.todo[1:], r.lease, history.Applied; mishandle() {
				s.Outcome = []history.Outcome{history.TurnedAway, history.DeadLettered, history.Dropped}[rng.IntN(3)]
			}
			add(deliveries, s)
			if all := seen[s.Partition]; lease < 12 && crash() { // a new owner, while the old may go on a little
				lease++
				from := min(max(len(all)-len(r.todo)+2-rng.IntN(8), 0), len(all))
				readers = append(readers, &reader{lease, slices.Clone(all[from:])})
				r.todo = r.todo[:min(rng.IntN(3)*2, len(r.todo))]
			}
		}
		if len(r.todo) == 0 {
			readers = slices.Delete(readers, i, i+1)
		}
	}
	sends.Flush()
	log.Flush()
	deliveries.Flush()
	return run, h
}

func TestCheckMatchesTheOracle(t *testing.T) {
	var names [Names]bool
	var causes [Causes]bool
	for seed := range uint64(1500) {
		run, h := generate(seed)
		got, want := Check(run, h, AllEntities), oracle(run, h)
		if len(got.Broken) > 0 {
			t.Fatalf("seed %d: a complete history broke premises: %v", seed, got.Broken)
		}
		for n := range Names {
			f := got.Findings[n]
			entities := slices.Compact(slices.Sorted(slices.Values(want.entities[n])))
			entities = slices.DeleteFunc(entities, func(e uint32) bool { return e == noEntity })
			if f.Count != int64(len(want.entities[n])) || f.Entities != int64(len(entities)) || f.Unjudged {
				t.Fatalf("seed %d: %v is %d in %d entities, and the oracle says %d in %d", seed, n, f.Count, f.Entities, len(want.entities[n]), len(entities))
			}
			if n < WrongState && f.Causes != want.causes[n] {
				t.Fatalf("seed %d: the causes of %v are %v, and the oracle says %v", seed, n, f.Causes, want.causes[n])
			}
			names[n] = names[n] || f.Count > 0
			for c := range Causes {
				causes[c] = causes[c] || f.Causes[c] > 0
			}
		}
	}
	if slices.Contains(names[:], false) || slices.Contains(causes[:], false) {
		t.Errorf("the generated histories miss some findings %v or causes %v", names, causes)
	}
}

// cut is a history with one stream cut short.
type cut struct {
	history.Memory
	stream history.Stream
	keep   int
}

func (c cut) Each(s history.Stream, fn func(*history.Batch)) error {
	if s != c.stream {
		return c.Memory.Each(s, fn)
	}
	_ = history.Memory{s: c.Memory[s][:c.keep]}.Each(s, fn)
	return history.ErrNewerFormat // any error will do
}

func TestACutHistoryBreaksAPremiseAndInventsNothing(t *testing.T) {
	for seed := range uint64(600) {
		run, h := generate(seed)
		whole := Check(run, h, AllEntities)
		stream := []history.Stream{history.Sends, history.Log, history.Deliveries}[seed%3]
		got := Check(run, cut{h, stream, len(h[stream]) / 2}, AllEntities)
		if len(got.Broken) == 0 {
			t.Fatalf("seed %d: no premise broke with half of %s missing", seed, stream)
		}
		for n := range Names {
			if whole.Findings[Corrupt].Count == 0 && got.Findings[n].Count > 0 && whole.Findings[n].Count == 0 {
				t.Fatalf("seed %d: with half of %s missing, %v appeared from nowhere", seed, stream, n)
			}
		}
	}
}
