package check

import "github.com/orderbench/orderbench/internal/history"

// whyLate explains a record that arrived after one that should have followed it.
func (c *checker) whyLate(late, first place) Cause {
	switch {
	// A replay is late wherever it lands, so keying it would not help.
	case late.flags&history.Replay != 0:
		return Replay
	case late.partition != first.partition:
		return c.whyApart(late.flags, first.flags)
	case late.offset > first.offset:
		return ProducerRetry
	case late.lease != first.lease:
		return Handover
	case late.offset < first.offset:
		return ConcurrentHandler
	}
	return Unexplained
}

// whyApart explains two records of one entity that went to different partitions.
func (c *checker) whyApart(a, b history.Flags) Cause {
	switch {
	case (a|b)&history.Unkeyed != 0:
		return NoKey
	case c.run.UnstableKey:
		return UnstableKey
	case (a^b)&history.Handed != 0:
		return PartitionerMismatch
	case len(c.run.Ending.Partitions) > c.run.Partitions:
		return PartitionsAdded
	}
	return Unexplained
}

// whyGone explains a record that was once at a position and is not in the final log. It reports
// false if retention may have removed it, which is no fault of Kafka's.
func (c *checker) whyGone(at place) (Cause, bool) {
	bounds := c.bounds(at.partition)
	switch {
	case at.offset < 0:
		return Unexplained, !c.trimmed
	case at.offset < bounds.Start:
		return Unexplained, false
	case at.offset >= bounds.End || c.occupied[at.partition].has(at.offset):
		return Truncation, true
	}
	return Unexplained, true
}

func (c *checker) bounds(partition int32) history.Bounds {
	if all := c.run.Ending.Partitions; uint(partition) < uint(len(all)) {
		return all[partition]
	}
	return history.Bounds{}
}
