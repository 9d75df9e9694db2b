package produce

import (
	"math"
	"slices"
)

// dedupeWindow is how many of a producer's latest batches a broker remembers for each partition.
const dedupeWindow = 5

// sequences is the idempotent producer's state for one partition. A broker keeps its own state by
// partition too, so each has its own epoch.
type sequences struct {
	epoch    int16
	next     int32
	issued   int      // batches numbered in this epoch
	numbered []*batch // those with a sequence number and no outcome, oldest first
	proven   bool     // the broker has accepted a batch of this epoch
	gap      bool     // a numbered batch was given up on, so the broker's next number is in doubt
	restart  bool     // the broker has shown that none of the numbered batches is in its log
}

// admits reports whether b may be sent now, with inFlight of the partition's batches unanswered.
func (s *sequences) admits(b *batch, inFlight int) bool {
	switch {
	case b.sequence != noSequence || s.restart:
		return inFlight == 0 // retries go one at a time, oldest first
	case s.gap || !s.proven:
		// A broker that knows nothing of a producer accepts any first number, so a second batch
		// could overtake a first that fails.
		return inFlight == 0 && len(s.numbered) == 0
	}
	// Batches can be acknowledged by a new leader while the oldest still waits on the old one. If it
	// left the broker's memory, its retry could not be told from a batch that never arrived.
	return len(s.numbered) == 0 || s.issued-s.numbered[0].issue < dedupeWindow
}

// number readies an admitted batch for an attempt. It reports false if the epochs have run out.
func (s *sequences) number(b *batch, inFlight int) bool {
	if s.restart || (s.gap && len(s.numbered) == 0) {
		if s.epoch == math.MaxInt16 {
			return false
		}
		for _, old := range s.numbered {
			old.sequence = noSequence
		}
		*s = sequences{epoch: s.epoch + 1, numbered: s.numbered[:0]}
	}
	if b.sequence == noSequence {
		b.sequence, s.next = s.next, (s.next+int32(len(b.records)))&math.MaxInt32
		b.issue, s.issued, s.numbered = s.issued, s.issued+1, append(s.numbered, b)
	}
	b.oldest = inFlight == 0 && s.numbered[0] == b
	return true
}

func (s *sequences) resolved(b *batch, accepted bool) {
	if i := slices.Index(s.numbered, b); i >= 0 {
		s.numbered = slices.Delete(s.numbered, i, i+1)
		s.proven, s.gap = s.proven || accepted, s.gap || !accepted
	}
}
