package app

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/orderbench/orderbench/internal/history"
)

// meter keeps one consumer's totals.
type meter struct {
	done, repeated, failures, refused atomic.Int64
	failing, waiting                  atomic.Int64 // nanoseconds, summed over workers

	mu          sync.Mutex
	inHand      bool
	since, busy history.Micros
}

func (m *meter) begin(now history.Micros) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inHand, m.since = true, now
}

func (m *meter) end(now history.Micros) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inHand, m.busy = false, m.busy+now-m.since
}

// Use is the consumer's totals so far, and how long it has had its current poll in hand.
func (c *Consumer) Use() (use history.ConsumerUse, inHand time.Duration) {
	m := &c.use
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.inHand {
		inHand = (c.Clock.Now() - m.since).Duration()
	}
	perWorker := func(total *atomic.Int64) history.Micros {
		return history.ToMicros(time.Duration(total.Load()) / time.Duration(len(c.workers)))
	}
	return history.ConsumerUse{
		Name: c.name, Busy: m.busy + history.ToMicros(inHand), Done: m.done.Load(), Repeated: m.repeated.Load(),
		Failures: m.failures.Load(), Failing: perWorker(&m.failing), Waiting: perWorker(&m.waiting),
	}, inHand
}
