package workloads

import (
	"encoding/binary"
	"strconv"
)

// Key says what a record's key is made from.
type Key string

// The kinds of key.
const (
	KeyEntity    Key = "entity"     // account-42
	KeyNone      Key = "none"       // no key at all
	KeyRandom    Key = "random"     // 16 hexadecimal digits, new for each record
	KeyEventType Key = "event-type" // purchase, refund, withdrawal or deposit
)

// MaxKeySize is the length of the longest key that is made up.
const MaxKeySize = 16

// EventCycle is how many events an account goes through before it starts again.
const EventCycle = 5

var eventTypes = [EventCycle]string{"deposit", "purchase", "refund", "withdrawal", "purchase"}

// filler is the part of a payload that compresses.
const filler = `{"currency":"EUR","channel":"card","status":"authorised","merchant":"0000","note":""}`

// Content makes keys and payloads. Both are pure functions of the seed and a record's identity, so
// they repeat with the seed and no two payloads are alike.
type Content struct {
	Seed  uint64
	Key   Key
	Names [][]byte // for KeyEntity, real keys to use in place of account-N
	// Compressible is the share of each payload, 0 to 1, that is repeated text. The rest is random
	// bytes, which no codec can shrink.
	Compressible float64
}

// AppendKey appends a record's key to dst. For KeyNone it appends nothing.
func (c *Content) AppendKey(dst []byte, entity, seq uint32) []byte {
	switch c.Key {
	case KeyEntity:
		if int(entity) < len(c.Names) {
			return append(dst, c.Names[entity]...)
		}
		return strconv.AppendUint(append(dst, "account-"...), uint64(entity), 10)
	case KeyRandom:
		return strconv.AppendUint(dst, hash(^c.Seed, uint64(entity)<<32|uint64(seq))|1<<63, 16)
	case KeyEventType:
		return append(dst, eventTypes[seq%EventCycle]...)
	}
	return dst
}

// StableKeys reports whether each entity always has the same key, or none.
func (c *Content) StableKeys() bool { return c.Key == KeyEntity || c.Key == KeyNone }

// Fill writes a record's payload over the whole of dst.
func (c *Content) Fill(dst []byte, entity, seq uint32) {
	text := int(float64(len(dst)) * c.Compressible)
	state := c.Seed ^ (uint64(entity)<<32|uint64(seq))*0x9e3779b97f4a7c15
	// Whole words from the end backwards; the text then covers what the last one has to spare.
	end := len(dst)
	for ; end > text && end >= 8; end -= 8 {
		binary.LittleEndian.PutUint64(dst[end-8:], mix(&state))
	}
	for ; end > text; end-- {
		dst[end-1] = byte(mix(&state))
	}
	for n := copy(dst[:text], filler); n < text; n *= 2 {
		copy(dst[n:text], dst[:n])
	}
}
