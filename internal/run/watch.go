package run

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

const (
	// A long run is sampled less often, so that its samples stay about this many.
	sampleBudget   = 2000
	sampleInterval = 250 * time.Millisecond
	brokerInterval = 2 * time.Second
	engineTimeout  = 15 * time.Second
)

// look reads every partition's positions once.
func (r *run) look(ctx context.Context) history.Sample {
	partitions := int(r.partitions.Load())
	s := history.Sample{At: r.clock.Now(), Handled: make([]int64, partitions), Consumers: r.group.use()}
	s.Buffered = r.load.buffered()
	copy(s.Handled, r.app.Progress().Handled)
	var wg sync.WaitGroup
	wg.Go(func() { s.Committed = r.admin.Committed(ctx, partitions) })
	s.End = r.admin.Offsets(ctx, client.End, partitions)
	wg.Wait()
	return s
}

// watch samples the run until it ends, reports progress, and sees that the history reaches the disk.
func (r *run) watch() {
	for _, id := range r.admin.Brokers {
		if r.cluster.Nodes != nil {
			r.tasks.Go(func() { r.watchBroker(id) })
		}
	}
	interval := max(sampleInterval, r.Length()/sampleBudget)
	var lastSample history.Micros
	for next := time.Now(); client.Sleep(r.background, time.Until(next)); {
		next = time.Now().Add(min(interval, time.Second))
		s := r.look(r.background)
		if r.background.Err() != nil {
			return
		}
		if lastSample == 0 || (s.At-lastSample).Duration() > interval-sampleInterval/2 {
			r.recorder.Event(history.Event{Sample: &s})
			lastSample = s.At
		}
		if err := r.recorder.Flush(); err != nil {
			r.abort(fmt.Errorf("writing the history: %w", err))
		}

		status := Status{
			Elapsed: (s.At - history.Micros(r.load.start.Load())).Duration(), Length: r.Length(),
			Sent: r.load.sent.Load(), Acked: r.load.acked.Load(), Handled: r.app.Progress().Outcomes, Lag: -1, Faults: r.struck.Load(),
		}
		if !slices.Contains(s.End, history.Nowhere) && !slices.Contains(s.Committed, history.Nowhere) {
			status.Lag = 0
			for p, end := range s.End {
				status.Lag += max(end-s.Committed[p], 0)
			}
		}
		r.Observer.Status(status)
	}
}

// checkEngine ends the run if the container engine has gone, as nothing could be healed or removed.
func (r *run) checkEngine() {
	ctx, cancel := context.WithTimeout(r.background, engineTimeout)
	defer cancel()
	if err := r.cluster.Nodes.Ping(ctx); err != nil && r.background.Err() == nil {
		r.abort(fmt.Errorf("the container engine stopped answering: %w", err))
	}
}

// checkNodes ends the run if a node has exited while no fault holds it, as the cluster cannot heal.
func (r *run) checkNodes(ctx context.Context) {
	asking, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	if r.cluster.Nodes == nil {
		return
	}
	if err := r.cluster.Nodes.Running(asking); err != nil && asking.Err() == nil {
		r.abort(err)
	}
}

// watchBroker reads a broker's counters until the run ends. An engine can take a second to answer.
func (r *run) watchBroker(id int32) {
	for r.background.Err() == nil {
		asking, cancel := context.WithTimeout(r.background, engineTimeout)
		u, err := r.cluster.Nodes.Usage(asking, id)
		cancel()
		at := r.clock.Now()
		if err != nil {
			r.checkEngine()
		}
		// An engine's own count of disk writes often leaves out those that go through the page cache.
		if disk, silent := r.admin.LogBytes(r.background, id, int(r.partitions.Load())); err == nil && silent == nil {
			r.recorder.Event(history.Event{Broker: &history.BrokerUse{
				At: at, ID: id, CPU: history.ToMicros(u.CPU), Disk: disk, Network: u.NetworkBytes,
			}})
		}
		client.Sleep(r.background, max(brokerInterval, r.Length()/sampleBudget))
	}
}
