package check

import (
	"testing"

	"github.com/orderbench/orderbench/internal/history"
)

func TestUnwaitedOrderIsJudgedOnlyWhereItIsSound(t *testing.T) {
	// One entity's events 1 to 3 are in the log. Lease 1 applies 1 and 3; then lease 2 applies 2.
	records := func(seqs ...uint32) (all []history.Record) {
		for _, seq := range seqs {
			all = append(all, history.Record{Seq: seq})
		}
		return all
	}
	applied := func(lease, seq uint32) history.Batch {
		return history.Batch{Head: history.Head{Outcome: history.Applied, Lease: lease, Offset: int64(seq) - 1}, Records: records(seq)}
	}
	source := history.Memory{
		history.Sends:      {{Head: history.Head{Outcome: history.Acked}, Records: records(1, 2, 3)}},
		history.Log:        {{Head: history.Head{Outcome: history.Stored}, Records: records(1, 2, 3)}},
		history.Deliveries: {applied(1, 1), applied(1, 3), applied(2, 2)},
	}
	for name, c := range map[string]struct {
		first, second history.Lease
		judged        bool
	}{
		"both waited":             {history.Lease{Process: 1, Overlapped: true}, history.Lease{Process: 2, Partition: 1}, true},
		"one process":             {history.Lease{Process: 1, Unwaited: true}, history.Lease{Process: 1, Partition: 1, Unwaited: true}, true},
		"a handover in order":     {history.Lease{Process: 1, Unwaited: true}, history.Lease{Process: 2, Unwaited: true}, true},
		"the first owner went on": {history.Lease{Process: 1, Unwaited: true, Overlapped: true}, history.Lease{Process: 2}, false},
		"two partitions":          {history.Lease{Process: 1}, history.Lease{Process: 2, Partition: 1, Unwaited: true}, false},
	} {
		r := Check(&history.Run{
			Header: history.Header{Entities: 1, Partitions: 1}, Leases: map[uint32]history.Lease{1: c.first, 2: c.second},
			Ending: history.Ending{Flushed: true, Drained: true, Audited: true, Partitions: []history.Bounds{{End: 3, Committed: 3}}},
		}, source, AllEntities)
		for _, finding := range []Name{Reordered, WrongState} {
			if f := r.Findings[finding]; f.Unjudged == c.judged || (f.Count == 1) != c.judged || (len(r.Broken) == 0) != c.judged {
				t.Errorf("%s: %s is %d, unjudged %t, with %v", name, finding, f.Count, f.Unjudged, r.Broken)
			}
		}
	}
}
