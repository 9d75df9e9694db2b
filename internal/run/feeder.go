package run

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/produce"
	"github.com/orderbench/orderbench/workloads"
)

const (
	chunkRecords = 256
	// catchUp is the most time past its end that a paced load gets to send records that are overdue.
	catchUp = 15 * time.Second
)

// feeder gives one producer its records as they fall due.
type feeder struct {
	*load
	stream         *workloads.Stream
	quota          int64
	producer, heir produce.Producer
	handedOver     bool
	chunk, handed  []history.Record
}

func (f *feeder) feed(ctx context.Context, start history.Micros) error {
	pace, warmup := f.Pace(), history.ToMicros(f.Warmup)
	deadline := history.Micros(math.MaxInt64)
	if f.Records == 0 {
		if deadline = history.ToMicros(f.Duration); pace != nil {
			deadline += history.ToMicros(min(f.Duration, catchUp))
		}
	}
	spacing := float64(f.Shard.Parts()) / f.stream.Share // its records are this far apart among all producers'
	timer := time.NewTimer(0)
	defer timer.Stop()

	for i := int64(0); i < f.quota; {
		now := f.clock.Now() - start
		if now >= deadline || ctx.Err() != nil {
			return ctx.Err()
		}
		var warming bool
		due := now
		for f.chunk = f.chunk[:0]; i < f.quota && len(f.chunk) < chunkRecords; i++ {
			if pace != nil {
				due = history.ToMicros(pace.Due(float64(i) * spacing))
			}
			warm := due < warmup || (warmup < 0 && i < f.quota/10)
			if due > now || (len(f.chunk) > 0 && warm != warming) {
				break
			}
			entity, seq := f.stream.Next()
			f.chunk, warming = append(f.chunk, history.Record{Entity: entity, Seq: seq, Due: start + due}), warm
		}
		if len(f.chunk) == 0 {
			timer.Reset((due - now).Duration())
			select {
			case <-timer.C:
			case <-ctx.Done():
			}
			continue
		}

		var flags history.Flags
		if warming {
			flags |= history.Warmup
		}
		if f.Unkeyed() {
			flags |= history.Unkeyed
		}
		if err := f.send(ctx, flags, f.heir != nil && now >= history.ToMicros(f.Workload.Handover.At)); err != nil {
			return err
		}
	}
	if f.Planned() == 0 {
		f.breakPremise("the load stopped early, having filled the %s", logRoom(f.Scenario, f.cluster.Room).Of)
	}
	return nil
}

func (f *feeder) send(ctx context.Context, flags history.Flags, handOver bool) error {
	f.held.RLock()
	defer f.held.RUnlock()
	f.sent.Add(int64(len(f.chunk)))
	if !handOver {
		return f.producer.Send(ctx, f.chunk, flags)
	}

	var err error
	if !f.handedOver { // an entity has one writer at a time
		f.handedOver, err = true, f.producer.Flush(ctx)
	}
	kept := f.chunk[:0]
	f.handed = f.handed[:0]
	for _, r := range f.chunk {
		if workloads.Chosen(f.Seed, r.Entity, f.Workload.Handover.Share) {
			f.handed = append(f.handed, r)
		} else {
			kept = append(kept, r)
		}
	}
	err = errors.Join(err, f.producer.Send(ctx, kept, flags))
	if f.Workload.Handover.Partitioner != f.Producer.Typed.Hash {
		flags |= history.Handed
	}
	return errors.Join(err, f.heir.Send(ctx, f.handed, flags))
}
