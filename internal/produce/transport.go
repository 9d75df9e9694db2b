package produce

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// setupTimeout bounds connecting and describing; it is Java's socket.connection.setup.timeout.ms.
const setupTimeout = 10 * time.Second

// link is the life of one connection. Ending it fails the requests on it and closes it.
type link struct {
	ctx context.Context
	end context.CancelFunc
}

// dialPolicy travels in a request's context to the dialer.
type dialPolicy struct {
	forbid bool
	opened func(net.Conn)
}

type dialPolicyKey struct{}

var errLinkDown = errors.New("the connection is closed")

// guardDials keeps franz-go from quietly opening a new connection for a produce request, which could
// then overtake those lost with the old one in a way that neither imitated client allows.
func guardDials(dial client.Dial) client.Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		policy, _ := ctx.Value(dialPolicyKey{}).(dialPolicy)
		if policy.forbid {
			return nil, errLinkDown
		}
		conn, err := dial(ctx, network, address)
		if err == nil && policy.opened != nil {
			policy.opened(conn)
		}
		return conn, err
	}
}

func (s *sender) connect(b *broker) {
	life, end := context.WithCancel(s.life)
	b.link = link{context.WithValue(life, dialPolicyKey{}, dialPolicy{forbid: true}), end}
	s.tasks.Go(func() {
		setup, cancel := context.WithTimeout(life, setupTimeout)
		defer cancel()
		err := s.cl.EnsureProduceConnectionIsOpen(context.WithValue(setup, dialPolicyKey{}, dialPolicy{
			opened: func(conn net.Conn) { context.AfterFunc(life, func() { _ = conn.Close() }) },
		}), b.id)
		if err != nil {
			end()
		}
		s.do(func(now history.Micros) { s.engine.connected(b, err == nil, now) })
	})
}

func (s *sender) disconnect(b *broker) { b.link.end() }

func (s *sender) send(r *request) {
	e := s.engine
	topic := kmsg.ProduceRequestTopic{Topic: e.Topic, TopicID: s.topicID}
	for _, b := range r.batches {
		topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: b.partition, Records: b.wire})
	}
	req := &kmsg.ProduceRequest{
		Acks: e.Props.Acks, TimeoutMillis: int32(e.Props.AckTimeout.Milliseconds()), Topics: []kmsg.ProduceRequestTopic{topic},
	}
	ctx := r.to.link.ctx
	s.tasks.Go(func() {
		reply, err := req.RequestWith(ctx, s.cl.Broker(int(r.to.id)))
		if err != nil {
			reply = nil
		}
		s.do(func(now history.Micros) { e.finished(r, reply, now) })
	})
}

// OnBrokerWrite is a franz-go hook. A broker has at most one request that is not yet written.
func (s *sender) OnBrokerWrite(to kgo.BrokerMetadata, key int16, bytes int, _, _ time.Duration, err error) {
	if key != kmsg.Produce.Int16() || bytes == 0 {
		return
	}
	s.do(func(history.Micros) {
		if b := s.engine.broker(to.NodeID); len(b.inFlight) > 0 {
			if s.engine.written(b.inFlight[len(b.inFlight)-1]); err != nil {
				s.engine.hangUp(b)
			}
		}
	})
}

func (s *sender) describe(b *broker) {
	s.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(s.life, setupTimeout)
		defer cancel()
		layout, err := client.ReadLayout(ctx, s.cl.Broker(int(b.id)), s.engine.Topic)
		s.do(func(now history.Micros) {
			if err != nil {
				s.engine.described(nil, now)
			} else {
				s.engine.described(&layout, now)
			}
		})
	})
}
