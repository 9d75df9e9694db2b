package produce

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

// Places in the header of a record batch.
const (
	lengthEnd  = 12
	crcStart   = 17
	crcEnd     = 21
	headerSize = 61
)

const noSequence = -1

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batch is records for one partition, written straight into their wire form.
type batch struct {
	wire    []byte // room for the header, then the records
	records []history.Record
	flags   history.Flags

	partition int32
	order     uint64 // rises with each batch made
	created   history.Micros
	latest    int64 // milliseconds from created to the newest record
	reserved  int   // bytes of the buffer

	sealed bool // takes no more records
	codec  kgo.CompressionCodecType

	written  bool // some attempt left the client
	inFlight bool
	done     bool // its outcome is recorded
	retries  int  // those that count against the limit
	retryAt  history.Micros
	ledBy    int32 // the leader epoch of its latest attempt

	sequence int32
	issue    int  // how many of its epoch were numbered before it
	oldest   bool // its latest attempt had nothing unresolved before it
}

func varintSize(v int) int {
	size := 1
	for v >>= 6; v > 0; v >>= 7 {
		size++
	}
	return size
}

// add encodes one record, unless that would take a batch that is not empty past limit bytes.
func (b *batch) add(r history.Record, s *staged, now history.Micros, limit int) bool {
	const attributes = 1
	millis, index, at := int(now-b.created)/1000, len(b.records), len(b.wire)
	size := attributes + varintSize(millis) + varintSize(index) + len(s.key) + len(s.tail)
	end := at + varintSize(size) + size
	if index > 0 && end > limit {
		return false
	}
	if end > cap(b.wire) {
		// Left to append, a large batch would grow by quarters, and be copied five times over.
		room := max(min(3*at, limit-at), end-at)
		b.wire, b.records = slices.Grow(b.wire, room), slices.Grow(b.records, room/size)
	}
	w := b.wire[:end]
	at = putVarint(w, at, size)
	w[at] = 0
	at = putVarint(w, putVarint(w, at+attributes, millis), index)
	copy(w[at+copy(w[at:], s.key):], s.tail)
	b.wire, b.records, b.latest = w, append(b.records, r), int64(millis)
	return true
}

// putVarint writes a number that is not negative, and returns where it ends.
func putVarint(w []byte, at, v int) int {
	for v <<= 1; v >= 0x80; v >>= 7 {
		w[at] = byte(v) | 0x80
		at++
	}
	w[at] = byte(v)
	return at + 1
}

// seal closes the batch to further records and compresses it.
func (b *batch) seal(compressor kgo.Compressor, scratch *bytes.Buffer) {
	if b.sealed {
		return
	}
	b.sealed = true
	if compressor != nil {
		scratch.Reset()
		if packed, codec := compressor.Compress(scratch, b.wire[headerSize:]); codec > kgo.CodecNone {
			b.wire, b.codec = append(b.wire[:headerSize], packed...), codec
		}
	}
}

// stamp writes the header, which depends on the producer's identity at the time of an attempt.
func (b *batch) stamp(origin time.Time, producerID int64, epoch int16) {
	first := origin.Add(b.created.Duration()).UnixMilli()
	header := kmsg.RecordBatch{
		Length: int32(len(b.wire) - lengthEnd), PartitionLeaderEpoch: -1, Magic: 2, Attributes: int16(b.codec),
		LastOffsetDelta: int32(len(b.records) - 1), FirstTimestamp: first, MaxTimestamp: first + b.latest,
		ProducerID: producerID, ProducerEpoch: epoch, FirstSequence: b.sequence, NumRecords: int32(len(b.records)),
	}
	header.AppendTo(b.wire[:0])
	binary.BigEndian.PutUint32(b.wire[crcStart:], crc32.Checksum(b.wire[crcEnd:], castagnoli))
}
