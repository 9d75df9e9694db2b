package produce

import (
	"encoding/binary"

	"github.com/orderbench/orderbench/internal/history"
)

const (
	lengthRoom   = binary.MaxVarintLen32
	stageRecords = 64
	stageBytes   = 16 << 10 // small enough to stay in the nearest cache
)

// stage is a few records made ready for their batches. Making all their bytes, and only then
// checksumming and hashing them, spares the processor a wait on each value that it has just written.
type stage struct {
	staged []staged
	hash   func(key []byte, partitions int) int
}

type staged struct {
	key       []byte // on the wire: the key's length, or -1, and the key
	room      []byte // where key is made, behind space for any length
	tail      []byte // the end of the record on the wire: the value's length, the value, and no headers
	partition int    // negative if the key does not decide it
}

func newStage(size int, hash func([]byte, int) int) stage {
	const word = 8
	stride := (size/word + 2) * word
	s := stage{hash: hash, staged: make([]staged, min(max(stageBytes/stride, 1), stageRecords))}
	wire := make([]byte, len(s.staged)*stride)
	length := binary.AppendVarint(nil, int64(size))
	for i := range s.staged {
		value := i*stride + 4 // so that what its checksum covers starts on a word
		s.staged[i].tail = wire[value-len(length) : value+size+1]
		copy(s.staged[i].tail, length)
		s.staged[i].room = make([]byte, lengthRoom, 32)
	}
	return s
}

// prepare stages as many of the records as it has room for.
func (e *engine) prepare(records []history.Record, flags history.Flags) []staged {
	all := e.staged[:min(len(records), len(e.staged))]
	value := len(all[0].tail) - 1 - e.Size
	for i := range all {
		r, s := records[i], &all[i]
		s.room = e.Content.AppendKey(s.room[:lengthRoom], r.Entity, r.Seq)
		e.Content.Fill(s.tail[value+history.StampSize:value+e.Size], r.Entity, r.Seq)
	}
	for i := range all {
		s := &all[i]
		history.Stamp(s.tail[value:value+e.Size], e.Run, records[i], flags)
		key := s.room[lengthRoom:]
		s.key, s.partition = s.room[lengthRoom-varintSize(len(key)):], -1
		if len(key) == 0 {
			s.key[0] = 1 // -1, as a varint
			continue
		}
		if putVarint(s.key, 0, len(key)); !e.Props.IgnoreKeys {
			s.partition = e.hash(key, len(e.partitions))
		}
	}
	return all
}
