package client

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/history"
)

// poll is the stamps of one poll's records. Its memory is reused by the next.
type poll struct {
	batches []history.Batch           // Outcome is Damaged for a bad stamp, and otherwise unset
	next    map[int32]kgo.EpochOffset // what to commit once they are handled

	records []history.Record
	joiner  history.Joiner
}

func (p *poll) read(fetches kgo.Fetches, leases map[int32]uint32, run uint32) {
	if p.next == nil {
		p.next = map[int32]kgo.EpochOffset{}
		p.joiner.Emit = func(b *history.Batch) {
			start := len(p.records)
			p.records = append(p.records, b.Records...)
			p.batches = append(p.batches, history.Batch{Head: b.Head, Records: p.records[start:]})
		}
	}
	p.batches, p.records = p.batches[:0], p.records[:0]
	clear(p.next)
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if len(fetched.Records) == 0 {
			return
		}
		last := fetched.Records[len(fetched.Records)-1]
		p.next[fetched.Partition] = kgo.EpochOffset{Epoch: last.LeaderEpoch, Offset: last.Offset + 1}
		lease := leases[fetched.Partition]
		for _, record := range fetched.Records {
			if !record.Attrs.IsControl() {
				r, flags, intact := history.ReadStamp(record.Value, run)
				head := history.Head{Flags: flags, Partition: fetched.Partition, Lease: lease, Offset: record.Offset}
				if !intact {
					head.Outcome = history.Damaged
				}
				p.joiner.Add(head, r)
			}
		}
	})
	p.joiner.Flush()
}
