package produce

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// sender runs an engine in real time, over franz-go's connections.
type sender struct {
	cl      *kgo.Client
	topicID [16]byte
	life    context.Context
	end     context.CancelFunc
	tasks   sync.WaitGroup

	mu      sync.Mutex
	engine  *engine
	timer   *time.Timer
	wakeAt  history.Micros
	changed sync.Cond
}

// NewSender starts a producer that imitates the Java client or librdkafka.
func NewSender(ctx context.Context, c Config) (Producer, error) {
	s := &sender{wakeAt: never}
	s.changed.L = &s.mu
	var err error
	s.cl, err = c.New(guardDials(c.Dial), append(client.Acks(c.Props), kgo.WithHooks(s),
		// The engine keeps the time for replies, so franz-go's own limits are put out of its way.
		kgo.RequestTimeoutOverhead(15*time.Minute), kgo.ConnIdleTimeout(15*time.Minute),
		kgo.MetadataMaxAge(time.Hour), kgo.BrokerMaxWriteBytes(1<<30))...)
	if err != nil {
		return nil, err
	}
	var layout client.Layout
	producerID := int64(-1)
	err = client.Until(ctx, func(ctx context.Context) (err error) {
		if layout, err = client.ReadLayout(ctx, s.cl, c.Topic); err == nil && c.Props.Idempotent {
			producerID, err = initProducerID(ctx, s.cl)
		}
		return err
	})
	if err == nil {
		s.engine, err = newEngine(&c, s, producerID, layout, c.Clock.Now())
	}
	if err != nil {
		s.cl.Close()
		return nil, fmt.Errorf("starting a producer: %w", err)
	}
	s.topicID = layout.ID
	s.life, s.end = context.WithCancel(context.Background())
	s.timer = time.AfterFunc(time.Hour, func() { s.do(func(history.Micros) { s.wakeAt = never }) })
	return s, nil
}

func initProducerID(ctx context.Context, cl *kgo.Client) (int64, error) {
	reply, err := kmsg.NewPtrInitProducerIDRequest().RequestWith(ctx, cl)
	if err != nil {
		return 0, err
	}
	return reply.ProducerID, kerr.ErrorForCode(reply.ErrorCode)
}

// do gives the engine one event, and lets it act.
func (s *sender) do(event func(now history.Micros)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.engine.Clock.Now()
	event(now)
	s.step(now)
	s.changed.Broadcast()
}

func (s *sender) step(now history.Micros) {
	if s.life.Err() == nil {
		s.wakeBy(s.engine.step(now), now)
	}
}

func (s *sender) wakeBy(at, now history.Micros) {
	if at < s.wakeAt {
		s.wakeAt = at
		s.timer.Reset((at - now).Duration())
	}
}

// await waits, with the lock held, until done reports true or ctx ends.
func (s *sender) await(ctx context.Context, done func(now history.Micros) bool) error {
	var stop func() bool
	for {
		now := s.engine.Clock.Now()
		finished := done(now)
		if s.step(now); finished {
			return nil
		}
		if stop == nil {
			stop = context.AfterFunc(ctx, func() { s.do(func(history.Micros) {}) })
			defer stop()
			continue // the step may have been all that was needed
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.changed.Wait()
	}
}

var errBufferFull = errors.New("max.block.ms passed while the producer's buffer was full")

func (s *sender) Send(ctx context.Context, records []history.Record, flags history.Flags) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.engine
	giveUpAt := never
	err := s.await(ctx, func(now history.Micros) bool {
		for {
			taken := e.add(records, flags, now)
			if records = records[taken:]; len(records) == 0 {
				return true
			}
			if now >= giveUpAt && taken == 0 {
				e.Complain(errBufferFull)
				e.recordUnplaced(history.Failed, records[:1], flags)
				records, giveUpAt = records[1:], never
				continue
			}
			if e.Props.MaxBlock > 0 && (taken > 0 || giveUpAt == never) {
				giveUpAt = now + history.ToMicros(e.Props.MaxBlock)
			}
			s.wakeBy(giveUpAt, now)
			return false
		}
	})
	if len(records) > 0 {
		e.recordUnplaced(history.Failed, records, flags)
	}
	return err
}

func (s *sender) Flush(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.engine.flushing = true
	defer func() { s.engine.flushing = false }()
	return s.await(ctx, func(history.Micros) bool { return s.engine.unresolved == 0 })
}

func (s *sender) Refresh(ctx context.Context, partitions int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.await(ctx, func(history.Micros) bool {
		known := len(s.engine.partitions) >= partitions
		s.engine.stale = s.engine.stale || !known
		return known
	})
}

func (s *sender) Close() error {
	s.mu.Lock()
	s.end()
	s.timer.Stop()
	s.mu.Unlock()
	s.cl.Close()
	s.tasks.Wait()
	s.do(func(now history.Micros) {
		s.engine.fatal = errors.New("the producer was closed with records still unacknowledged")
		s.engine.expire(now)
	})
	return nil
}
