// Package wire breaks a client's connections from the inside: it can delay, cut or freeze them, drop
// the reply to a produce request, or refuse one in the broker's name.
package wire

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Network is the set of connections of one process, such as a producer or a pod. It starts healthy.
type Network struct {
	// Open makes the connections. Faults act above any encryption that it adds.
	Open func(ctx context.Context, network, address string) (net.Conn, error)

	disturbed    atomic.Int64
	delay        atomic.Int64 // the sum of the delays in force
	drop, refuse atomic.Bool  // the next produce request is to suffer this
	thawed       atomic.Pointer[chan struct{}]

	mu    sync.Mutex
	conns map[*conn]bool
	cuts  int
}

// Dial opens a connection that is subject to the network's faults.
func (n *Network) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	n.awaitThaw(ctx.Done())
	socket, err := n.Open(ctx, network, address)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.cuts > 0 {
		return nil, errors.Join(&net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}, socket.Close())
	}
	if n.conns == nil {
		n.conns = map[*conn]bool{}
	}
	c := newConn(n, socket)
	n.conns[c] = true
	return c, nil
}

// Cut closes every connection, and refuses new ones until mend is called. It reports how many it closed.
func (n *Network) Cut() (closed int, mend func()) {
	n.mu.Lock()
	n.cuts++
	open := n.conns
	n.conns = nil
	n.mu.Unlock()
	for c := range open {
		_ = c.Close() // it is gone either way
	}
	return len(open), func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.cuts--
	}
}

// Freeze stops all reading and writing, as if the process were suspended, until thaw is called.
func (n *Network) Freeze() (thaw func()) {
	thawed := make(chan struct{})
	n.thawed.Store(&thawed)
	return func() {
		n.thawed.Store(nil)
		close(thawed)
	}
}

func (n *Network) awaitThaw(giveUp <-chan struct{}) {
	if thawed := n.thawed.Load(); thawed != nil {
		select {
		case <-*thawed:
		case <-giveUp:
		}
	}
}

// Delay holds each reply until d after its request was sent, until undo is called.
func (n *Network) Delay(d time.Duration) (undo func()) {
	n.delay.Add(int64(d))
	return func() { n.delay.Add(-int64(d)) }
}

// DropReply, if on, lets the next produce request reach the broker and closes the connection in
// place of the reply.
func (n *Network) DropReply(on bool) { n.drop.Store(on) }

// RefuseProduce, if on, keeps the next produce request from the broker and answers it with
// NOT_ENOUGH_REPLICAS.
func (n *Network) RefuseProduce(on bool) { n.refuse.Store(on) }

// Disturbed counts the requests that a delay, a dropped reply or a refusal has hit.
func (n *Network) Disturbed() int64 { return n.disturbed.Load() }
