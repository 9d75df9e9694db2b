package produce

import (
	"encoding/binary"

	"github.com/orderbench/orderbench/internal/history"
)

const (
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
	key       []byte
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
	}
	return s
}

// prepare stages as many of the records as it has room for.
func (e *engine) prepare(records []history.Record, flags history.Flags) []staged {
	all := e.staged[:min(len(records), len(e.staged))]
	value := len(all[0].tail) - 1 - e.Size
	for i := range all {
		r, s := records[i], &all[i]
		s.key = e.Content.AppendKey(s.key[:0], r.Entity, r.Seq)
		e.Content.Fill(s.tail[value+history.StampSize:value+e.Size], r.Entity, r.Seq)
	}
	for i := range all {
		s := &all[i]
		history.Stamp(s.tail[value:value+e.Size], e.Run, records[i], flags)
		if s.partition = -1; len(s.key) > 0 && !e.Props.IgnoreKeys {
			s.partition = e.hash(s.key, len(e.partitions))
		}
	}
	return all
}
