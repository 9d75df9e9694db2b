package produce

import "github.com/orderbench/orderbench/internal/history"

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
