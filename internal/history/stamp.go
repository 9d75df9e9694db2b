package history

import (
	"encoding/binary"
	"hash/crc32"
)

// StampSize is the length of the stamp that opens every value. All fields are little-endian:
//
//	0  CRC-32C of the rest of the value, payload included
//	4  run id
//	8  entity
//	12 sequence
//	16 flags (1 byte), then due time in microseconds (7 bytes)
const StampSize = 24

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Stamp writes the stamp over the first bytes of value, whose payload must already be in place.
func Stamp(value []byte, run uint32, r Record, f Flags) {
	_ = value[StampSize-1]
	binary.LittleEndian.PutUint32(value[4:], run)
	binary.LittleEndian.PutUint32(value[8:], r.Entity)
	binary.LittleEndian.PutUint32(value[12:], r.Seq)
	binary.LittleEndian.PutUint64(value[16:], uint64(r.Due)<<8|uint64(f))
	binary.LittleEndian.PutUint32(value, crc32.Checksum(value[4:], castagnoli))
}

// ReadStamp reads a value's stamp. It reports false unless the value is intact and of this run.
func ReadStamp(value []byte, run uint32) (Record, Flags, bool) {
	if len(value) < StampSize || binary.LittleEndian.Uint32(value[4:]) != run ||
		binary.LittleEndian.Uint32(value) != crc32.Checksum(value[4:], castagnoli) {
		return Record{}, 0, false
	}
	tail := binary.LittleEndian.Uint64(value[16:])
	return Record{
		Entity: binary.LittleEndian.Uint32(value[8:]),
		Seq:    binary.LittleEndian.Uint32(value[12:]),
		Due:    Micros(tail >> 8),
	}, Flags(tail), true
}
