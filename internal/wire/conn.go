package wire

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"
)

// conn follows Kafka's framing on one connection. It relies on each Write being one whole request,
// as franz-go's are.
type conn struct {
	net.Conn
	network *Network
	closed  chan struct{}
	close   sync.Once

	mu    sync.Mutex
	fates map[uint32]fate // by correlation id

	in     *bufio.Reader
	left   int    // bytes of the current reply still to pass on
	canned []byte // a reply of our own, being passed on
}

// fate is what is to happen to the reply to one request.
type fate struct {
	notBefore time.Time
	drop      bool
	instead   []byte
}

func newConn(n *Network, socket net.Conn) *conn {
	return &conn{
		Conn: socket, network: n, closed: make(chan struct{}), fates: map[uint32]fate{}, in: bufio.NewReader(socket),
	}
}

func (c *conn) Close() error {
	c.close.Do(func() { close(c.closed) })
	c.network.mu.Lock()
	delete(c.network.conns, c)
	c.network.mu.Unlock()
	return c.Conn.Close()
}

func (c *conn) Write(request []byte) (int, error) {
	n := c.network
	n.awaitThaw(c.closed)
	delay := time.Duration(n.delay.Load())
	if len(request) < headerSize || (delay == 0 && !n.drop.Load() && !n.refuse.Load()) {
		return c.Conn.Write(request)
	}

	f, out := fate{notBefore: time.Now().Add(delay)}, request
	produce, isProduce := parseProduce(request)
	switch {
	case isProduce && produce.Acks == 0: // no reply will come
		return c.Conn.Write(request)
	case isProduce && n.refuse.CompareAndSwap(true, false):
		f.instead, out = refusal(request, produce), placeholder(request)
	case isProduce && n.drop.CompareAndSwap(true, false):
		f.drop = true
	case delay == 0:
		return c.Conn.Write(request)
	}
	c.mu.Lock()
	c.fates[correlationID(request)] = f
	c.mu.Unlock()
	if written, err := c.Conn.Write(out); err != nil {
		return min(written, len(request)), err
	}
	return len(request), nil
}

func (c *conn) Read(p []byte) (int, error) {
	defer c.network.awaitThaw(c.closed)
	if c.left == 0 && len(c.canned) == 0 {
		if err := c.nextReply(); err != nil {
			return 0, err
		}
	}
	if len(c.canned) > 0 {
		n := copy(p, c.canned)
		c.canned = c.canned[n:]
		return n, nil
	}
	n, err := c.in.Read(p[:min(len(p), c.left)])
	c.left -= n
	return n, err
}

// nextReply waits for a reply to begin, and carries out its fate.
func (c *conn) nextReply() error {
	head, err := c.in.Peek(8)
	if err != nil {
		return err
	}
	c.left = 4 + int(binary.BigEndian.Uint32(head))
	id := binary.BigEndian.Uint32(head[4:])
	c.mu.Lock()
	f, fated := c.fates[id]
	delete(c.fates, id)
	c.mu.Unlock()
	if !fated {
		return nil
	}

	c.network.disturbed.Add(1)
	select {
	case <-time.After(time.Until(f.notBefore)):
	case <-c.closed:
		return net.ErrClosed
	}
	if f.drop {
		_ = c.Close() // the client is told EOF either way
		return io.EOF
	}
	if f.instead != nil {
		_, err = c.in.Discard(c.left)
		c.left, c.canned = 0, f.instead
	}
	return err
}
