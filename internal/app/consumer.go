package app

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/orderbench/orderbench/internal/history"
)

// Consumer is the application's side of one group member.
type Consumer struct {
	*App
	name    string
	use     meter
	workers []*worker
	singles []history.Batch // the current poll, one record to a batch
}

// NewConsumer adds a consumer to the pod.
func (p *Pod) NewConsumer(name string) *Consumer {
	a := p.app
	a.owners.Lock()
	defer a.owners.Unlock()
	a.consumers++
	c := &Consumer{App: a, name: name}
	for w := range uint64(a.Workers) {
		c.workers = append(c.workers, &worker{App: a, pod: p, use: &c.use, rng: rand.New(rand.NewPCG(a.seed, a.consumers<<32|w))})
	}
	return c
}

// Assign opens a lease. Ids rise, so a later lease has a higher one.
func (c *Consumer) Assign(partition int32) uint32 {
	c.owners.Lock()
	defer c.owners.Unlock()
	return c.open(partition, 0).ID
}

func (c *Consumer) open(partition int32, process uint32) history.Lease {
	c.lastLease++
	l := history.Lease{ID: c.lastLease, Partition: partition, Member: c.name, From: c.Clock.Now(), Process: process}
	c.leases[l.ID] = l
	c.Event(history.Event{Lease: &l})
	return l
}

// Release closes a lease.
func (c *Consumer) Release(lease uint32) {
	c.owners.Lock()
	defer c.owners.Unlock()
	l := c.leases[lease]
	l.To = c.Clock.Now()
	delete(c.leases, lease)
	c.Event(history.Event{Lease: &l})
}

// Handle deals with a poll and returns when every worker has finished. If ctx ends first, the
// records left are recorded as dropped or unfinished, according to its cause.
func (c *Consumer) Handle(ctx context.Context, poll []history.Batch) {
	if len(poll) == 0 {
		return
	}
	c.inHand.Add(1)
	defer c.inHand.Add(-1)
	c.use.begin(c.Clock.Now())
	defer func() { c.use.end(c.Clock.Now()) }()
	if len(c.workers) == 1 {
		c.workers[0].work(ctx, func(yield func(*history.Batch) bool) {
			for i := 0; i < len(poll) && yield(&poll[i]); i++ {
			}
		})
		return
	}

	if c.Dispatch != ByPartition {
		poll = c.split(poll)
	}
	var taken atomic.Int64
	var wg sync.WaitGroup
	for index, w := range c.workers {
		share := func(yield func(*history.Batch) bool) {
			for i := 0; ; i++ {
				if c.Dispatch == ToAny {
					i = int(taken.Add(1)) - 1
				}
				if i >= len(poll) || (c.isFor(index, &poll[i]) && !yield(&poll[i])) {
					return
				}
			}
		}
		wg.Go(func() { w.work(ctx, share) })
	}
	wg.Wait()
}

func (c *Consumer) isFor(worker int, b *history.Batch) bool {
	switch c.Dispatch {
	case ByPartition:
		return int(b.Partition)%len(c.workers) == worker
	case ByKey:
		return int(b.Records[0].Entity)%len(c.workers) == worker
	}
	return true
}

func (c *Consumer) split(poll []history.Batch) []history.Batch {
	c.singles = c.singles[:0]
	for _, b := range poll {
		for i := range b.Records {
			one := history.Batch{Head: b.Head, Records: b.Records[i : i+1]}
			one.Offset = b.OffsetOf(i)
			c.singles = append(c.singles, one)
		}
	}
	return c.singles
}
