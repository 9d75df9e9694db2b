package history

import (
	"encoding/binary"
	"errors"
	"slices"
)

// A frame of a stream is a series of batches. Each is one byte of outcome and flags, then varints:
// partition, lease, offset, time and count, then entity, sequence and due time for each record.
// Offsets and times are differences from the previous value in the frame, so frames stand alone.

// maxBatch bounds the records in one encoded batch, and with it the size of a frame.
const maxBatch = 1 << 14

// deltas holds the values that the next batch of a frame is written relative to.
type deltas struct {
	at, due Micros
	next    [256]int64 // the offset expected next, by partition modulo 256
}

func (d *deltas) append(dst []byte, h Head, records []Record) []byte {
	next := &d.next[uint8(h.Partition)]
	dst = append(dst, byte(h.Outcome)<<4|byte(h.Flags))
	dst = binary.AppendUvarint(dst, uint64(h.Partition+1))
	dst = binary.AppendUvarint(dst, uint64(h.Lease))
	dst = binary.AppendVarint(dst, h.Offset-*next)
	dst = binary.AppendVarint(dst, int64(h.At-d.at))
	dst = binary.AppendUvarint(dst, uint64(len(records)))
	*next, d.at = h.Offset+int64(len(records)), h.At
	due := d.due
	for _, r := range records {
		dst = binary.AppendUvarint(dst, uint64(r.Entity))
		dst = binary.AppendUvarint(dst, uint64(r.Seq))
		dst = binary.AppendVarint(dst, int64(r.Due-due))
		due = r.Due
	}
	d.due = due
	return dst
}

var errMalformed = errors.New("a batch is malformed")

// uvarint reads the varint at src[i:] and returns it with the index that follows. A varint that
// runs off the end gives an index past len(src), which the caller checks once for each batch.
func uvarint(src []byte, i int) (v uint64, next int) {
	for shift := uint(0); i < len(src); shift += 7 {
		c := src[i]
		i++
		v |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return v, i
		}
	}
	return 0, len(src) + 1
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Varint is uvarint for a signed number, which Kafka's records encode in the same way.
func Varint(src []byte, i int) (v int64, next int) {
	u, next := uvarint(src, i)
	return unzigzag(u), next
}

// decodeFrame gives fn each batch of a frame, reusing b.
func decodeFrame(src []byte, b *Batch, fn func(*Batch)) error {
	var d deltas
	for i := 0; i < len(src); {
		b.Outcome, b.Flags = Outcome(src[i]>>4), Flags(src[i]&15)
		i++
		var field [5]uint64
		for f := range field {
			field[f], i = uvarint(src, i)
		}
		if field[0] > MaxPartitions || field[4] == 0 || field[4] > maxBatch {
			return errMalformed
		}
		b.Partition, b.Lease = int32(field[0])-1, uint32(field[1])
		next, count := &d.next[uint8(b.Partition)], int(field[4])
		b.Offset, b.At = *next+unzigzag(field[2]), d.at+Micros(unzigzag(field[3]))
		*next, d.at = b.Offset+int64(count), b.At

		b.Records = slices.Grow(b.Records[:0], count)[:count]
		due := d.due
		for r := range b.Records {
			var entity, seq, delta uint64
			entity, i = uvarint(src, i)
			seq, i = uvarint(src, i)
			delta, i = uvarint(src, i)
			due += Micros(unzigzag(delta))
			b.Records[r] = Record{uint32(entity), uint32(seq), due}
		}
		if d.due = due; i > len(src) {
			return errMalformed
		}
		fn(b)
	}
	return nil
}
