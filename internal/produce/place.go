package produce

import (
	"encoding/binary"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// rememberedEntities is the size of the cache of placements. It is a power of two.
const rememberedEntities = 1 << 14

// placement is all that follows from a record's key.
type placement struct {
	entity    uint32     // plus one; 0 if this is not to be reused
	partition *partition // nil if the key does not decide it
	fields    []byte     // on the wire: the key's length, the key, and the value's length
}

// placer chooses partitions. Where an entity always has the same key, it spares the busiest entities
// the making and hashing of that key, which is otherwise a sixth of the cost of a small record.
type placer struct {
	hash       func(key []byte, n int) int
	remembered []placement
	key        []byte
	sticky     sticky
}

func newPlacer(c *Config) placer {
	p := placer{hash: client.Hasher(c.Props.Hash), remembered: make([]placement, 1)}
	if c.Content.StableKeys() {
		p.remembered = make([]placement, rememberedEntities)
	}
	return p
}

func (e *engine) place(r history.Record) *placement {
	to := &e.remembered[int(r.Entity)&(len(e.remembered)-1)]
	if to.entity == r.Entity+1 {
		return to
	}
	if len(e.remembered) > 1 {
		to.entity = r.Entity + 1
	}
	e.key, to.partition = e.Content.AppendKey(e.key[:0], r.Entity, r.Seq), nil
	if len(e.key) == 0 {
		to.fields = binary.AppendVarint(to.fields[:0], -1)
	} else {
		to.fields = append(binary.AppendVarint(to.fields[:0], int64(len(e.key))), e.key...)
		if !e.Props.IgnoreKeys {
			to.partition = e.partitions[e.hash(e.key, len(e.partitions))]
		}
	}
	to.fields = binary.AppendVarint(to.fields, int64(e.Size))
	return to
}

// sticky is where unkeyed records go for now.
type sticky struct {
	on    *partition
	bytes int
	since history.Micros
}

// stick places an unkeyed record.
func (e *engine) stick(now history.Micros) *partition {
	s := &e.sticky
	switch {
	case s.on == nil:
	case e.stickByBytes && s.bytes < e.Props.BatchBytes:
		return s.on
	case !e.stickByBytes && s.on.leader != nil && now < s.since+history.ToMicros(e.Props.StickFor):
		return s.on
	}
	*s = sticky{on: e.pick(), since: now}
	return s.on
}

// pick draws among the partitions that have a leader, favouring short queues if adaptive.
func (e *engine) pick() *partition {
	longest := 0
	for _, p := range e.partitions {
		longest = max(longest, len(p.queue))
	}
	var chosen *partition
	total := 0
	for _, p := range e.partitions {
		if p.leader == nil {
			continue
		}
		weight := 1
		if e.Props.Adaptive {
			weight += longest - len(p.queue)
		}
		if total += weight; e.rng.IntN(total) < weight {
			chosen = p
		}
	}
	if chosen == nil {
		return e.partitions[e.rng.IntN(len(e.partitions))]
	}
	return chosen
}
