package check

import (
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

func (c *checker) countSends(b *history.Batch) {
	n := int64(len(b.Records))
	c.Counts.Sent += n
	var forbidden *idset.Sparse // the set of records that must not be in the log, if these are such
	switch b.Outcome {
	case history.Acked:
		c.Counts.Acked += n
	case history.Failed:
		c.Counts.Failed += n
		forbidden = &c.failed
	case history.Aborted:
		c.Counts.Aborted += n
		c.Counts.Unknown += n
		forbidden = &c.aborted
	default:
		c.Counts.Unknown += n
	}
	for _, r := range b.Records {
		c.sent.Add(r)
		if forbidden != nil {
			forbidden.Add(r)
		}
	}
}

// neverSent reports whether the history proves that no producer was given r.
func (c *checker) neverSent(r history.Record) bool { return c.wholeSends && !c.sent.Has(r) }

// findMissing reports the sends of a batch that are not in the final log.
func (c *checker) findMissing(b *history.Batch) {
	if b.Outcome == history.Aborted {
		return
	}
	for i, r := range b.Records {
		switch {
		case c.logged.Has(r):
		case b.Outcome == history.Acked:
			if cause, gone := c.whyGone(placeOf(b, i)); gone {
				c.report(Lost, cause, witness(r, 0))
			}
		case c.run.Ending.Flushed && (b.Outcome == history.Failed || !c.trimmed):
			c.report(Undelivered, NeverAcked, witness(r, 0))
		}
	}
}
