package client

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
)

// Application is what a member delivers records to.
type Application interface {
	Assign(partition int32) (lease uint32)
	Release(lease uint32)
	// Handle returns when every record is dealt with, or ctx has ended.
	Handle(ctx context.Context, poll []history.Batch)
}

// Commit says when a member commits what it has polled.
type Commit string

// The commit modes.
const (
	CommitAfter  Commit = "after"  // once the poll is handled, waiting for the answer
	CommitEach   Commit = "each"   // after each record, waiting for the answer
	CommitBefore Commit = "before" // before the poll is handled, waiting for the answer
	CommitAuto   Commit = "auto"   // on a timer, by the chosen client's rule
)

// Member is one consumer of the run's group. Like the Java client, it takes part in a rebalance only
// between polls.
type Member struct {
	Target
	Name   string
	Config props.Consumer
	Commit Commit
	Pooled bool // the application hands a poll to several workers
	Dial   Dial
	App    Application

	current atomic.Pointer[session]
	problem atomic.Pointer[error]
}

// Run consumes until leave ends, then finishes its poll, commits and leaves the group. If alive ends
// first it stops where it is.
func (m *Member) Run(alive, leave context.Context) error {
	defer m.current.Store(nil) // a pod that has left keeps none of its buffers
	for alive.Err() == nil && leave.Err() == nil {
		s, err := m.join(alive)
		if err != nil {
			return err
		}
		s.consume(alive, leave)
		s.cl.CloseAllowingRebalance()
		s.releaseAll()
	}
	return nil
}

// Refresh makes the member look for new partitions now.
func (m *Member) Refresh() {
	if s := m.current.Load(); s != nil {
		s.cl.ForceMetadataRefresh()
	}
}

// Rejoin makes the member take part in a rebalance now, and not at its next heartbeat.
func (m *Member) Rejoin() {
	if s := m.current.Load(); s != nil && m.Joined() {
		s.cl.ForceRebalance()
	}
}

// Joined reports whether the group has accepted the member.
func (m *Member) Joined() bool {
	s := m.current.Load()
	if s == nil {
		return false
	}
	_, generation := s.cl.GroupMetadata()
	return generation > 0
}

// Problem is the last error that the member met, if any. Most are passing ones.
func (m *Member) Problem() error {
	if err := m.problem.Load(); err != nil {
		return *err
	}
	return nil
}

// session is one client's time in the group. It ends when the member does, or is evicted.
type session struct {
	*Member
	cl         *kgo.Client
	evicted    atomic.Bool
	rebalanced chan struct{}
	poll       poll

	mu     sync.Mutex
	leases map[int32]uint32
}

func (m *Member) join(alive context.Context) (*session, error) {
	s := &session{Member: m, leases: map[int32]uint32{}, rebalanced: make(chan struct{}, 1)}
	interval := m.Config.CommitInterval
	if m.Commit != CommitAuto {
		interval = time.Second // only ever repeats a commit that failed
	}
	opts := consumerOptions(m.Config, m.Name)
	if m.Config.Client == props.Java {
		opts = append(opts, (&seeker{dial: m.Dial}).options()...)
	}
	var err error
	s.cl, err = m.New(m.Dial, append(opts,
		kgo.WithContext(alive), kgo.ConsumerGroup(m.Topic), kgo.ConsumeTopics(m.Topic),
		kgo.BlockRebalanceOnPoll(), kgo.AutoCommitMarks(), kgo.AutoCommitInterval(interval),
		kgo.KeepControlRecords(), // so that commits move past transaction markers
		kgo.OnPartitionsAssigned(s.assigned), kgo.OnPartitionsRevoked(s.revoked), kgo.OnPartitionsLost(s.lost))...)
	if err == nil {
		m.current.Store(s)
	}
	return s, err
}

func (s *session) consume(alive, leave context.Context) {
	// librdkafka hands records over one at a time, and its timer commits all that it has handed over.
	// The other clients' timers commit only polls that the application has come back from.
	markFirst, limit := s.Commit == CommitBefore, s.Config.PollRecords
	if s.Commit == CommitAuto && s.Config.CommitsHanded {
		if markFirst = true; !s.Pooled {
			limit = 1
		}
	}
	eviction := time.AfterFunc(time.Hour, func() { s.evict(alive) })
	eviction.Stop()

	for alive.Err() == nil && leave.Err() == nil {
		fetches := s.cl.PollRecords(leave, limit)
		fetches.EachError(func(_ string, _ int32, err error) {
			if leave.Err() == nil {
				s.problem.Store(&err)
			}
		})
		s.mu.Lock()
		s.poll.read(fetches, s.leases, s.Target.Run)
		s.mu.Unlock()

		kept := !markFirst || s.commit(alive, s.poll.next)
		if s.Config.Client != props.FranzGo { // which has no poll interval
			eviction.Reset(s.Config.PollInterval)
		}
		if s.Commit == CommitEach {
			s.handleEach(alive)
		} else {
			s.App.Handle(alive, s.poll.batches)
		}
		if (!eviction.Stop() && s.Config.Client != props.FranzGo) || s.evicted.Load() {
			s.evicted.Store(true)
			return
		}
		if !markFirst && alive.Err() == nil {
			kept = s.commit(alive, s.poll.next)
		}

		select {
		case <-s.rebalanced:
		default:
		}
		s.cl.AllowRebalance()
		if !kept {
			// The group has moved on without this member. The Java client gives up its partitions at
			// once; franz-go would go on consuming until a heartbeat told it too.
			select {
			case <-s.rebalanced:
			case <-leave.Done():
			case <-time.After(s.Config.Session + s.Config.RequestTimeout):
			}
		}
	}
}

// handleEach commits after every record. As in Spring, a commit that is refused ends the poll.
func (s *session) handleEach(ctx context.Context) {
	for _, b := range s.poll.batches {
		for i := range b.Records {
			one := history.Batch{Head: b.Head, Records: b.Records[i : i+1]}
			one.Offset = b.OffsetOf(i)
			next := map[int32]kgo.EpochOffset{b.Partition: {Epoch: s.poll.next[b.Partition].Epoch, Offset: one.Offset + 1}}
			if s.App.Handle(ctx, []history.Batch{one}); ctx.Err() != nil {
				return
			} else if s.evicted.Load() || !s.commit(ctx, next) {
				s.evicted.Store(true)
				return
			}
		}
	}
}

// commit marks records as done and, unless commits are left to the timer, waits until the
// coordinator has it. It reports false if the group no longer counts this member.
func (s *session) commit(ctx context.Context, next map[int32]kgo.EpochOffset) (kept bool) {
	if len(next) == 0 {
		return true
	}
	s.cl.MarkCommitOffsets(map[string]map[int32]kgo.EpochOffset{s.Topic: next})
	for retry := 1; s.Commit != CommitAuto; retry++ {
		err := s.cl.CommitMarkedOffsets(ctx)
		if errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.IllegalGeneration) ||
			errors.Is(err, kerr.FencedInstanceID) || errors.Is(err, kerr.FencedMemberEpoch) {
			return false
		}
		if err == nil || errors.Is(err, kerr.RebalanceInProgress) || errors.Is(err, kerr.StaleMemberEpoch) ||
			!Sleep(ctx, Wait(s.Config.Retry, retry, 0.5)) {
			break
		}
		s.problem.Store(&err)
	}
	return true
}

// evict does what a client's heartbeat thread does when max.poll.interval.ms has passed: it leaves
// the group, while the application goes on with the poll that it has.
func (s *session) evict(ctx context.Context) {
	s.evicted.Store(true)
	s.cl.AllowRebalance()
	_ = s.cl.LeaveGroupContext(ctx) // if this fails, the session times out instead
}

func (s *session) assigned(_ context.Context, _ *kgo.Client, added map[string][]int32) {
	s.change(func() {
		for _, p := range added[s.Topic] {
			s.release(p)
			s.leases[p] = s.App.Assign(p)
		}
	})
}

func (s *session) revoked(ctx context.Context, cl *kgo.Client, gone map[string][]int32) {
	if !s.evicted.Load() && ctx.Err() == nil {
		_ = cl.CommitMarkedOffsets(ctx) // if this fails, the next owner repeats some records
	}
	s.lost(ctx, cl, gone)
}

func (s *session) lost(_ context.Context, _ *kgo.Client, gone map[string][]int32) {
	s.change(func() {
		for _, p := range gone[s.Topic] {
			s.release(p)
		}
	})
}

func (s *session) releaseAll() {
	s.change(func() {
		for p := range s.leases {
			s.release(p)
		}
	})
}

func (s *session) release(partition int32) {
	if lease, ok := s.leases[partition]; ok {
		s.App.Release(lease)
		delete(s.leases, partition)
	}
}

func (s *session) change(leases func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	leases()
	select {
	case s.rebalanced <- struct{}{}:
	default:
	}
}
