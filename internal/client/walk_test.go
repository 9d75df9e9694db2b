package client

import (
	"encoding/binary"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

const testRun = 7

// stamped is a batch of n records of 100 bytes, of which the ith is entity i's.
func stamped(n int) *kmsg.RecordBatch {
	b := &kmsg.RecordBatch{NumRecords: int32(n)}
	for i := range n {
		r := kmsg.Record{OffsetDelta: int32(i), Key: []byte("account-1"), Value: make([]byte, 100)}
		history.Stamp(r.Value, testRun, history.Record{Entity: uint32(i), Seq: 1}, 0)
		body := r.AppendTo(nil)[1:] // without its length, which is not yet known
		b.Records = append(binary.AppendVarint(b.Records, int64(len(body))), body...)
	}
	return b
}

func walkAll(b *kmsg.RecordBatch) (intact int, err error) {
	w := walker{run: testRun, decompressor: kgo.DefaultDecompressor()}
	w.out.Emit = func(b *history.Batch) {
		if b.Outcome == history.Stored {
			intact += len(b.Records)
		}
	}
	err = w.records(b, &cursor{end: int64(b.NumRecords)})
	w.out.Flush()
	return intact, err
}

func TestABatchCutAnywhereIsMalformed(t *testing.T) {
	b := stamped(3)
	if intact, err := walkAll(b); intact != 3 || err != nil {
		t.Fatalf("read %d of a whole batch: %v", intact, err)
	}
	for len(b.Records) > 0 {
		b.Records = b.Records[:len(b.Records)-1]
		if _, err := walkAll(b); err == nil {
			t.Fatalf("its first %d bytes were taken for the whole", len(b.Records))
		}
	}
}

func FuzzNextRecord(f *testing.F) {
	f.Add(stamped(2).Records)
	f.Fuzz(func(t *testing.T, in []byte) {
		if _, value, rest, err := nextRecord(in); err == nil && len(value)+len(rest) >= len(in) {
			t.Errorf("%d bytes gave a value of %d and left %d", len(in), len(value), len(rest))
		}
	})
}

func BenchmarkWalk(b *testing.B) {
	const records = 8000
	batch := stamped(records)
	for b.Loop() {
		if intact, err := walkAll(batch); intact != records {
			b.Fatal(intact, err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
}
