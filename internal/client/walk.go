package client

import (
	"encoding/binary"
	"errors"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

// Attribute bits of a record batch.
const (
	codecMask     = 0x07
	transactional = 0x10
	control       = 0x20
)

// walker reads stamps straight out of fetched batches, with no object for each record.
type walker struct {
	run          uint32
	decompressor kgo.Decompressor
	out          history.Joiner
}

// walk emits what a read_committed consumer would get from one fetch, and moves the cursor past it.
func (w *walker) walk(fetched *kmsg.FetchResponseTopicPartition, c *cursor) error {
	// A transaction is aborted from its first offset until its producer's next marker.
	marked := map[int64]int64{} // by producer, the offset of its latest marker in this fetch
	aborted := func(b *kmsg.RecordBatch) bool {
		for _, t := range fetched.AbortedTransactions {
			if marker, ok := marked[t.ProducerID]; t.ProducerID == b.ProducerID && t.FirstOffset <= b.FirstOffset &&
				(!ok || marker < t.FirstOffset) {
				return true
			}
		}
		return false
	}

	const lengthEnd = 12 // the first offset and the length
	for in := fetched.RecordBatches; len(in) >= lengthEnd && c.next < c.end; {
		size := lengthEnd + int(binary.BigEndian.Uint32(in[8:]))
		if size > len(in) {
			break // a fetch may end in part of a batch
		}
		var b kmsg.RecordBatch
		if err := b.ReadFrom(in[:size]); err != nil || b.Magic != 2 {
			return errors.New("a record batch is malformed")
		}
		in = in[size:]
		switch {
		case b.Attributes&control != 0:
			marked[b.ProducerID] = b.FirstOffset
		case b.Attributes&transactional != 0 && aborted(&b):
		default:
			if err := w.records(&b, c); err != nil {
				return err
			}
		}
		c.next = max(c.next, b.FirstOffset+int64(b.LastOffsetDelta)+1)
	}
	return nil
}

func (w *walker) records(b *kmsg.RecordBatch, c *cursor) error {
	raw, err := w.decompressor.Decompress(b.Records, kgo.CompressionCodecType(b.Attributes&codecMask))
	if err != nil {
		return err
	}
	for range b.NumRecords {
		var delta int64
		var value []byte
		if delta, value, raw, err = nextRecord(raw); err != nil {
			return err
		}
		offset := b.FirstOffset + delta
		if offset < c.next || offset >= c.end {
			continue
		}
		r, flags, intact := history.ReadStamp(value, w.run)
		head := history.Head{Outcome: history.Damaged, Flags: flags, Partition: c.partition, Offset: offset}
		if intact {
			head.Outcome, c.due = history.Stored, r.Due
		}
		w.out.Add(head, r)
		c.next = offset + 1
	}
	return nil
}

var errRecord = errors.New("a record is malformed")

// nextRecord cuts the first record off a batch's records.
func nextRecord(in []byte) (offsetDelta int64, value, rest []byte, err error) {
	const attributes = 1
	size, at := history.Varint(in, 0)
	if size < 0 || size > int64(len(in)-at) {
		return 0, nil, nil, errRecord
	}
	in, rest = in[:at+int(size)], in[at+int(size):]
	_, at = history.Varint(in, at+attributes) // the timestamp
	offsetDelta, at = history.Varint(in, at)
	key, at := history.Varint(in, at)
	size, at = history.Varint(in, at+int(min(max(key, 0), int64(len(in))))) // -1 is null
	if size = max(size, 0); size > int64(len(in)-at) {
		return 0, nil, nil, errRecord
	}
	return offsetDelta, in[at:][:size], rest, nil
}
