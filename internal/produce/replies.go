package produce

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

// request is one produce request in flight.
type request struct {
	to       *broker
	batches  []*batch
	sentAt   history.Micros
	written  bool // some of it left the client
	finished bool
	reply    *kmsg.ProduceResponse // nil if the connection failed
}

// written notes that a request has left the client.
func (e *engine) written(r *request) {
	r.written = true
	for _, b := range r.batches {
		b.written = true
	}
}

// finished takes a request's reply, or nil if its connection failed. Replies are dealt with in the
// order of their requests, and one failure fails everything behind it at once, as on a real socket.
func (e *engine) finished(r *request, reply *kmsg.ProduceResponse, now history.Micros) {
	to := r.to
	if r.finished, r.reply = true, reply; reply == nil {
		e.hangUp(to)
	}
	for len(to.inFlight) > 0 && to.inFlight[0].reply != nil {
		e.answered(to.inFlight[0], now)
		to.inFlight = slices.Delete(to.inFlight, 0, 1)
	}
	if to.state != closing || slices.ContainsFunc(to.inFlight, func(r *request) bool { return !r.finished }) {
		return
	}

	// A request that was never written was no attempt: its batches go back as they were.
	for _, r := range to.inFlight {
		for _, b := range r.batches {
			if !r.written && e.land(b) {
				e.requeue(b)
			}
		}
	}
	for _, r := range to.inFlight {
		for _, b := range r.batches {
			if r.written && e.land(b) {
				e.failed(b, errDisconnected, now)
			}
		}
	}
	to.inFlight = nil
	e.connected(to, false, now)
}

// land takes a batch out of flight, and reports whether it still needs an outcome.
func (e *engine) land(b *batch) bool {
	b.inFlight = false
	e.partitions[b.partition].inFlight--
	if b.done {
		e.recycle(b)
	}
	return !b.done
}

func (e *engine) answered(r *request, now history.Micros) {
	var answers []kmsg.ProduceResponseTopicPartition
	if len(r.reply.Topics) > 0 {
		answers = r.reply.Topics[0].Partitions
	}
	for _, b := range r.batches {
		if !e.land(b) {
			continue
		}
		i := slices.IndexFunc(answers, func(a kmsg.ProduceResponseTopicPartition) bool { return a.Partition == b.partition })
		switch {
		case e.Props.Acks == 0:
			e.resolve(b, history.Nowhere, nil, now)
		case i < 0:
			e.failed(b, errDisconnected, now)
		case answers[i].ErrorCode == 0:
			e.resolve(b, answers[i].BaseOffset, nil, now)
		case answers[i].ErrorCode == kerr.DuplicateSequenceNumber.Code:
			e.resolve(b, history.Nowhere, nil, now)
		default:
			if hint := answers[i].CurrentLeader; hint.LeaderID >= 0 && hint.LeaderEpoch >= 0 {
				e.lead(e.partitions[b.partition], hint.LeaderID, hint.LeaderEpoch)
			}
			e.failed(b, kerr.ErrorForCode(answers[i].ErrorCode), now)
		}
	}
}

// leaderErrors make a client refresh its metadata.
var leaderErrors = []error{
	kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.FencedLeaderEpoch, kerr.UnknownTopicOrPartition,
	kerr.UnknownTopicID, kerr.KafkaStorageError, kerr.ReplicaNotAvailable, kerr.BrokerNotAvailable,
}

// failed retries a batch or gives up on it.
func (e *engine) failed(b *batch, err error, now history.Micros) {
	again, counted := e.retry(err)
	e.stale = e.stale || slices.Contains(leaderErrors, err)

	if e.Props.Idempotent && (errors.Is(err, kerr.OutOfOrderSequenceNumber) || errors.Is(err, kerr.UnknownProducerID)) {
		// Behind a batch that failed this is to be expected. For the oldest batch it proves that
		// neither it nor any after it is in the log, so they can safely be numbered afresh.
		again, counted = true, e.survivesLostSequence
		if p := e.partitions[b.partition]; b.oldest {
			p.restart = true
			if !p.gap && !e.survivesLostSequence && errors.Is(err, kerr.OutOfOrderSequenceNumber) {
				e.fatal = fmt.Errorf("fatal for the producer: the broker lost acknowledged records: %w", err)
			}
		}
	}
	if !again || (counted && b.retries >= e.Props.Retries) {
		e.resolve(b, history.Nowhere, err, now)
		return
	}
	if counted {
		b.retries++
	}
	b.retryAt = now + e.backoff(e.Props.Retry, b.retries)
	e.requeue(b)
}

func (e *engine) requeue(b *batch) {
	p, at := e.partitions[b.partition], 0
	if e.Props.Idempotent || !e.requeueAtFront {
		for at < len(p.queue) && p.queue[at].order < b.order {
			at++
		}
	}
	p.queue = slices.Insert(p.queue, at, b)
}
