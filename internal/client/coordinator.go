package client

import (
	"context"
	"errors"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// seeker makes a member outlive its coordinator as the Java client does: it keeps its partitions and
// looks for the new coordinator (AbstractCoordinator.markCoordinatorUnknown). Left alone, franz-go
// gives them up after one session, which would add a rebalance to every such failover, and it looks
// again only when a dial fails. So a broker that has let a heartbeat time out is briefly undiallable.
type seeker struct {
	dial Dial

	mu     sync.Mutex
	silent string
	since  time.Time
}

func (s *seeker) options() []kgo.Opt {
	return []kgo.Opt{kgo.Dialer(s.dialUnlessSilent), kgo.WithHooks(s), kgo.RequestRetries(math.MaxInt32), kgo.RetryTimeout(time.Minute)}
}

// OnBrokerRead is a franz-go hook.
func (s *seeker) OnBrokerRead(from kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	ofTheGroup := slices.Contains([]kmsg.Key{kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit}, kmsg.Key(key))
	// A handshake that fails is a paused broker, or a port proxy in front of one that is booting.
	if (ofTheGroup && errors.Is(err, os.ErrDeadlineExceeded)) || (kmsg.Key(key) == kmsg.ApiVersions && err != nil && !errors.Is(err, context.Canceled)) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.silent, s.since = net.JoinHostPort(from.Host, strconv.Itoa(int(from.Port))), time.Now()
	}
}

func (s *seeker) dialUnlessSilent(ctx context.Context, network, address string) (net.Conn, error) {
	s.mu.Lock()
	shunned := address == s.silent && time.Since(s.since) < 2*time.Second
	s.mu.Unlock()
	if shunned {
		return nil, &net.OpError{Op: "dial", Net: network, Err: os.ErrDeadlineExceeded}
	}
	return s.dial(ctx, network, address)
}
