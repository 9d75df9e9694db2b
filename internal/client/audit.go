package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

const (
	auditFetchBytes = 1 << 20
	auditPatience   = time.Minute // for one partition to yield anything
)

// cursor is the audit's place in one partition.
type cursor struct {
	partition int32
	next, end int64
	due       history.Micros // of the last record read
}

// Audit reads the committed log within the given bounds and emits every record's stamp. It always
// reads next from the partition that is furthest behind in due time, so that the records of an
// entity that is spread over partitions come out near each other.
func (a *Admin) Audit(ctx context.Context, bounds []history.Bounds, emit func(*history.Batch)) error {
	var cursors []*cursor
	for p, b := range bounds {
		cursors = append(cursors, &cursor{partition: int32(p), next: b.Start, end: b.End})
	}
	w := walker{run: a.Run, decompressor: kgo.DefaultDecompressor(), out: history.Joiner{Emit: emit}}
	defer w.out.Flush()
	var layout Layout
	for {
		var c *cursor
		for _, candidate := range cursors {
			if candidate.next < candidate.end && (c == nil || candidate.due < c.due) {
				c = candidate
			}
		}
		if c == nil {
			return nil
		}
		patience, cancel := context.WithTimeout(ctx, auditPatience)
		err := Until(patience, func(ctx context.Context) (err error) {
			if int(c.partition) >= len(layout.Partitions) {
				if layout, err = ReadLayout(ctx, a.cl, a.Topic); err != nil {
					return err
				}
			}
			if err = a.advance(ctx, layout, c, &w); err != nil {
				layout = Layout{}
			}
			return err
		})
		cancel()
		if err != nil {
			return fmt.Errorf("partition %d, offset %d: %w", c.partition, c.next, err)
		}
	}
}

// advance fetches once at the cursor, and fails unless that moves it.
func (a *Admin) advance(ctx context.Context, layout Layout, c *cursor, w *walker) error {
	if int(c.partition) >= len(layout.Partitions) {
		return errors.New("the broker does not know the partition")
	}
	at := kmsg.NewFetchRequestTopicPartition()
	at.Partition, at.FetchOffset, at.PartitionMaxBytes = c.partition, c.next, auditFetchBytes
	req := kmsg.NewPtrFetchRequest()
	req.IsolationLevel, req.MinBytes, req.MaxWaitMillis = 1, 1, 500
	req.Topics = []kmsg.FetchRequestTopic{{Topic: a.Topic, TopicID: layout.ID, Partitions: []kmsg.FetchRequestTopicPartition{at}}}
	reply, err := req.RequestWith(ctx, a.cl.Broker(int(layout.Partitions[c.partition].Leader)))
	if err != nil {
		return err
	}
	before := c.next
	for _, t := range reply.Topics {
		for i := range t.Partitions {
			if err := kerr.ErrorForCode(t.Partitions[i].ErrorCode); err != nil {
				return err
			}
			if err := w.walk(&t.Partitions[i], c); err != nil {
				return err
			}
		}
	}
	if c.next == before {
		return errors.Join(errors.New("the broker returned nothing"), kerr.ErrorForCode(reply.ErrorCode))
	}
	return nil
}
