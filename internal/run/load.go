package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/produce"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/wire"
	"github.com/orderbench/orderbench/workloads"
)

// load is the run's producers and the feeders that keep them supplied.
type load struct {
	*run
	config    produce.Config
	feeders   []*feeder
	producers []produce.Producer
	networks  []*wire.Network
	relays    []*wire.Relay

	held                  sync.RWMutex // feeders share it; whoever holds it alone has stopped them
	start                 atomic.Int64 // history.Micros; 0 until the load begins
	sent, acked, outcomes atomic.Int64
	close                 func() error
}

func newLoad(ctx context.Context, r *run) (*load, error) {
	w := r.Workload
	l := &load{run: r}
	l.close = sync.OnceValue(func() (err error) {
		for _, p := range l.producers {
			err = errors.Join(err, p.Close())
		}
		for _, relay := range l.relays {
			relay.Close()
		}
		return err
	})
	l.config = produce.Config{
		Target: r.target, Props: r.Producer.Typed, Clock: r.clock, Content: r.content, Size: w.Size,
		Record: l.record, Complain: l.complain,
	}
	room, err := Fit(r.Scenario, r.cluster.Room, r.Dir)
	if err != nil {
		return l, err
	}
	total := r.Shard.Of(r.Planned())
	if total == 0 {
		total = room
	}

	given, share := int64(0), 0.0
	for _, stream := range workloads.Shard(r.Shard.Index, r.Shard.Parts(), r.Seed, w.Entities, w.Producers, w.Weights()) {
		share += stream.Share
		f := &feeder{load: l, stream: stream, quota: min(int64(math.Round(share*float64(total))), total) - given}
		given += f.quota
		if f.producer, err = l.newProducer(ctx, r.Producer.Typed.Hash); err == nil && w.Handover.At > 0 {
			f.heir, err = l.newProducer(ctx, w.Handover.Partitioner)
		}
		if err != nil {
			return l, err
		}
		l.feeders = append(l.feeders, f)
	}
	return l, nil
}

func (l *load) newProducer(ctx context.Context, hash props.Hash) (p produce.Producer, err error) {
	network, index := l.target.Network(), len(l.producers)
	c := l.config
	c.Dial, c.Seed, c.Props.Hash = network.Dial, l.Seed+uint64(index), hash
	switch w := l.Workload; {
	case w.Command != nil:
		user, relay, failed := l.command(props.ProducerRole, network)
		if l.relays, err = append(l.relays, relay), failed; err == nil {
			p, err = produce.NewCommand(ctx, c, user)
		}
	case l.Client == props.FranzGo:
		p, err = produce.NewFranz(ctx, c, produce.Transactions{
			ID: fmt.Sprintf("%s-%d", l.target.Topic, index), Records: w.Transaction.Records, Abort: w.Transaction.Abort,
		})
	default:
		p, err = produce.NewSender(ctx, c)
	}
	if err == nil {
		l.producers, l.networks = append(l.producers, p), append(l.networks, network)
	}
	return p, err
}

func (l *load) record(b *history.Batch) {
	l.outcomes.Add(int64(len(b.Records)))
	if b.Outcome == history.Acked {
		l.acked.Add(int64(len(b.Records)))
	}
	l.recorder.Sends.Write(b)
}

// buffered is how full the producers' buffers are.
func (l *load) buffered() float64 {
	p := l.Producer.Typed
	room := len(l.producers) * max(min(p.BufferCount, p.BufferBytes/l.Workload.Size), 1)
	return math.Round(1000*float64(l.sent.Load()-l.outcomes.Load())/float64(room)) / 1000
}

// complain counts the first few different errors that producers report.
func (l *load) complain(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ending.SendErrors == nil {
		l.ending.SendErrors = map[string]int64{}
	}
	text := fmt.Sprintf("%.200s", l.RedactError(err))
	if _, seen := l.ending.SendErrors[text]; seen || len(l.ending.SendErrors) < 5 {
		l.ending.SendErrors[text]++
	}
}

func (l *load) flush(ctx context.Context) (err error) {
	for _, p := range l.producers {
		err = errors.Join(err, p.Flush(ctx))
	}
	return err
}

var errStalled = errors.New("no send had an outcome for too long")

// loadWithFaults sends the load while the faults play, heals them, and flushes.
func (r *run) loadWithFaults(ctx context.Context) {
	l := r.load
	producing, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	began, cpu := time.Now(), CPUTime()
	span := history.Load{Start: history.ToMicros(began.Sub(r.clock.Origin))}
	l.start.Store(int64(span.Start))
	r.recorder.Event(history.Event{Load: &span})
	r.tasks.Go(func() { l.watchForStall(producing, giveUp) })

	// Faults end with the schedule, even if a producer that they have blocked is still catching up.
	scheduled, endSchedule := context.WithCancel(producing)
	defer endSchedule()
	var faults, feeders sync.WaitGroup
	faults.Go(func() {
		if err := r.stage().Play(scheduled, r.Faults, began, r.Length(), faultLog{r}); err != nil {
			r.abort(err)
		}
	})
	if length := r.Length(); length > 0 {
		defer time.AfterFunc(length, endSchedule).Stop()
	}
	for _, f := range l.feeders {
		feeders.Go(func() {
			if err := f.feed(producing, span.Start); err != nil && producing.Err() == nil {
				r.abort(err)
			}
		})
	}
	feeders.Wait()
	endSchedule()
	span.End, span.CPU, span.Cores = r.clock.Now(), history.ToMicros(CPUTime()-cpu), runtime.NumCPU()
	r.recorder.Event(history.Event{Load: &span})
	faults.Wait()
	r.tasks.Go(func() {
		for r.checkNodes(ctx); client.Sleep(ctx, brokerInterval); {
			r.checkNodes(ctx)
		}
	})

	if ctx.Err() == nil {
		r.Observer.Phase("flush")
	}
	switch err := l.flush(producing); {
	case errors.Is(context.Cause(producing), errStalled):
		r.breakPremise("the producers did not finish: %v", errStalled)
	case err != nil && producing.Err() == nil:
		r.abort(err)
	default:
		r.ending.Flushed = producing.Err() == nil
	}
}

// watchForStall gives up on producers that have records waiting and report nothing for longer than
// their delivery timeout, or than any fault could explain.
func (l *load) watchForStall(ctx context.Context, giveUp context.CancelCauseFunc) {
	patience := min(max(l.Producer.Typed.DeliveryTimeout, 2*time.Minute), 10*time.Minute) + 30*time.Second
	longest := time.Duration(0)
	for _, f := range l.Faults {
		longest = max(longest, min(f.For, l.Length()))
	}
	seen, since := int64(0), time.Now()
	for client.Sleep(ctx, time.Second) {
		if now := l.outcomes.Load(); now != seen || now == l.sent.Load() {
			seen, since = now, time.Now()
		} else if time.Since(since) > patience+longest {
			giveUp(errStalled)
		}
	}
}
