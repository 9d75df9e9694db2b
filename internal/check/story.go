package check

import (
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// Step is one sighting of one record.
type Step struct {
	history.Head // with the record's own offset
	Seq          uint32
	Due          history.Micros
	// For an event applied to a ledger: the balance afterwards, and whether the event was refused.
	Balance  int64
	Declined bool
}

// Story is every sighting of a few records of one entity, each stage in the order it happened.
type Story struct {
	Entity uint32
	Seqs   []uint32
	Steps  map[history.Stream][]Step

	balance int64
}

// NewStory names the fewest records that show a witness to a finding.
func NewStory(name Name, w Witness) *Story {
	seqs := []uint32{w.Seq}
	switch {
	case name == WrongDeclines || name == FalseOverdrafts:
		seqs = append(seqs, max(w.Seq, 3)-2, max(w.Seq, 2)-1, w.Seq+1) // the money that it counted on is among these
	case w.Other != 0:
		seqs = append(seqs, w.Other)
	default:
		seqs = append(seqs, w.Seq+1) // its successor shows what happened around it
	}
	slices.Sort(seqs)
	return &Story{Entity: w.Entity, Seqs: slices.Compact(seqs)}
}

// maxSteps bounds one stage of a story, should a record be delivered without end.
const maxSteps = 200

// Tell fills in the stories with one pass over each stream. Damage, which Check reports, ends a
// stage early.
func Tell(src history.Source, stories []*Story) {
	if len(stories) == 0 {
		return
	}
	var wanted [256]bool // a quick test that rules out most entities
	for _, s := range stories {
		s.Steps = map[history.Stream][]Step{}
		wanted[uint8(s.Entity)] = true
	}
	for _, stream := range []history.Stream{history.Sends, history.Log, history.Deliveries} {
		_ = src.Each(stream, func(b *history.Batch) {
			for i, r := range b.Records {
				if !wanted[uint8(r.Entity)] || r.Seq == 0 {
					continue
				}
				for _, s := range stories {
					if s.Entity == r.Entity {
						s.see(stream, b, i)
					}
				}
			}
		})
	}
}

func (s *Story) see(stream history.Stream, b *history.Batch, i int) {
	r := b.Records[i]
	refused := b.Outcome == history.Applied && book(&s.balance, r.Seq) == declined
	if slices.Contains(s.Seqs, r.Seq) && len(s.Steps[stream]) < maxSteps {
		step := Step{Head: b.Head, Seq: r.Seq, Due: r.Due, Balance: OpeningBalance + s.balance, Declined: refused}
		step.Offset = b.OffsetOf(i)
		s.Steps[stream] = append(s.Steps[stream], step)
	}
}
