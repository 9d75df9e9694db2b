package produce

import (
	"errors"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

type linkState uint8

const (
	down linkState = iota
	connecting
	up
	closing // waiting for the requests in flight to finish
)

// broker is the producer's one connection for producing to a broker.
type broker struct {
	id          int32
	state       linkState
	failures    int
	reconnectAt history.Micros
	inFlight    []*request // in the order sent
	turn        int        // where the next request starts among the partitions
	link        link       // the transport's
}

// accepts reports whether another request may be sent. As in both clients, the one before it must
// have been written.
func (b *broker) accepts(limit int) bool {
	n := len(b.inFlight)
	return b.state == up && n < limit && (n == 0 || b.inFlight[n-1].written)
}

// step does all that is possible now, and returns when it should next be called if nothing happens.
func (e *engine) step(now history.Micros) (wake history.Micros) {
	wake = e.expire(now)
	for _, b := range e.brokers {
		if b.state == up && len(b.inFlight) > 0 {
			deadline := b.inFlight[0].sentAt + history.ToMicros(e.Props.ReplyTimeout)
			if deadline <= now {
				e.hangUp(b)
			} else {
				wake = min(wake, deadline)
			}
		}
	}

	for _, p := range e.partitions {
		if len(p.queue) == 0 {
			continue
		}
		b := p.leader
		if b == nil || (b.state != up && b.failures > 0) {
			e.stale = true
		}
		switch ready := e.readyAt(p, true); {
		case b == nil:
		case ready > now:
			wake = min(wake, ready)
		case b.accepts(e.Props.InFlight):
			e.drain(b, now)
		case b.state == down && b.reconnectAt > now:
			wake = min(wake, b.reconnectAt)
		case b.state == down:
			b.state = connecting
			e.net.connect(b)
		}
	}
	if e.fatal != nil {
		e.expire(now)
	}
	return min(wake, e.keepLayoutFresh(now))
}

// readyAt is when a partition's first batch may go, or never if it waits for a reply.
func (e *engine) readyAt(p *partition, linger bool) history.Micros {
	b := p.queue[0]
	switch {
	case e.muteAtOneInFlight && e.Props.InFlight == 1 && p.inFlight > 0,
		e.Props.Idempotent && !p.admits(b, p.inFlight):
		return never
	case b.sealed && e.newLeaderEndsBackoff && p.leaderEpoch > b.ledBy:
		return 0
	case b.sealed:
		return b.retryAt
	case !linger || len(p.queue) > 1 || e.flushing || (e.starved && e.reserveWholeBatch) ||
		len(b.wire) >= e.Props.BatchBytes || len(b.records) >= e.Props.BatchRecords:
		return 0
	}
	return b.created + history.ToMicros(e.Props.Linger)
}

// drain sends one request to a broker that has a partition ready. Partitions take
// turns, so that a busy one cannot starve the rest.
func (e *engine) drain(to *broker, now history.Micros) {
	r := &request{to: to, sentAt: now}
	size := 0
	for range e.partitions {
		to.turn = (to.turn + 1) % len(e.partitions)
		p := e.partitions[to.turn]
		if p.leader != to || len(p.queue) == 0 || e.readyAt(p, !e.shareRequests) > now {
			continue
		}
		b := p.queue[0]
		if size += len(b.wire); size > e.Props.RequestBytes && len(r.batches) > 0 {
			to.turn-- // it goes first next time
			break
		}
		if e.Props.Idempotent && !p.number(b, p.inFlight) {
			e.fatal = errors.New("the producer's epochs ran out")
			break
		}
		b.seal(e.compressor, &e.scratch)
		if e.Props.Idempotent {
			b.stamp(e.Clock.Origin, e.producerID, p.epoch)
		} else {
			b.stamp(e.Clock.Origin, -1, -1)
		}
		b.inFlight, b.ledBy = true, p.leaderEpoch
		p.queue = slices.Delete(p.queue, 0, 1)
		p.inFlight++
		if r.batches = append(r.batches, b); !e.shareRequests {
			break
		}
	}
	if len(r.batches) > 0 {
		to.inFlight = append(to.inFlight, r)
		e.net.send(r)
	}
}

func (e *engine) hangUp(b *broker) {
	if b.state == up {
		b.state = closing
		e.net.disconnect(b)
	}
}

// connected takes the result of an attempt to connect.
func (e *engine) connected(b *broker, ok bool, now history.Micros) {
	if ok {
		b.state, b.failures = up, 0
		return
	}
	b.failures++
	b.state, b.reconnectAt, e.stale = down, now+e.backoff(e.Props.Reconnect, b.failures), true
}

// keepLayoutFresh asks for the topic's layout when it is in doubt or old. Like both clients, it does
// not ask merely because a broker is slow to reply.
func (e *engine) keepLayoutFresh(now history.Micros) (wake history.Micros) {
	due := e.describeAt
	if !e.stale {
		due = max(due, e.layoutAt+history.ToMicros(e.Props.MetadataAge))
	}
	if e.describing {
		return never
	}
	if due > now {
		return due
	}
	// The least loaded broker, other than one that has just failed to answer.
	load := func(b *broker) int {
		if b == e.lastAsked {
			return 1 << 30
		}
		return b.failures<<20 + len(b.inFlight)
	}
	start := e.rng.IntN(len(e.brokers))
	e.lastAsked = slices.MinFunc(slices.Concat(e.brokers[start:], e.brokers[:start]),
		func(a, b *broker) int { return load(a) - load(b) })
	e.describing = true
	e.net.describe(e.lastAsked)
	return never
}
