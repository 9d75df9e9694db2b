package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
)

// Relay puts a process that is not ours behind a Network. It listens on loopback, once for each
// broker, and rewrites the addresses in replies so that the process never learns the real ones.
type Relay struct {
	network *Network
	life    context.Context
	end     context.CancelFunc
	tasks   sync.WaitGroup

	mu    sync.Mutex
	ports map[string]int32 // by the broker's address
}

const (
	relayHost = "127.0.0.1"
	maxFrame  = 1 << 30
)

// Relay starts a relay, and returns it with the addresses that stand for the given ones.
func (n *Network) Relay(brokers []string) (r *Relay, local []string, err error) {
	r = &Relay{network: n, ports: map[string]int32{}}
	r.life, r.end = context.WithCancel(context.Background())
	for _, broker := range brokers {
		port, err := r.portFor(broker)
		if err != nil {
			r.Close()
			return nil, nil, err
		}
		local = append(local, fmt.Sprintf("%s:%d", relayHost, port))
	}
	return r, local, nil
}

// Close ends every connection. A nil relay has none.
func (r *Relay) Close() {
	if r != nil {
		r.end()
		r.tasks.Wait()
	}
}

func (r *Relay) portFor(broker string) (int32, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if port, ok := r.ports[broker]; ok {
		return port, nil
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(relayHost)})
	if err != nil {
		return 0, err
	}
	context.AfterFunc(r.life, func() { _ = listener.Close() })
	r.tasks.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.tasks.Go(func() { r.serve(client, broker) })
		}
	})
	r.ports[broker] = int32(netip.MustParseAddrPort(listener.Addr().String()).Port())
	return r.ports[broker], nil
}

// serve passes whole frames each way, until either side or the relay ends.
func (r *Relay) serve(client net.Conn, address string) {
	ctx, hangUp := context.WithCancel(r.life)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	broker, err := r.network.Dial(ctx, "tcp", address)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = broker.Close() })

	var mu sync.Mutex
	var asked []header // requests that may still get a reply, oldest first
	r.tasks.Go(func() {
		defer hangUp()
		pump(broker, client, func(request []byte) []byte {
			mu.Lock()
			defer mu.Unlock()
			if len(request) >= headerSize {
				asked = append(asked[max(len(asked)-maxUnanswered, 0):], headerOf(request))
			}
			return request
		})
	})
	pump(client, broker, func(reply []byte) []byte {
		mu.Lock()
		defer mu.Unlock()
		i := slices.IndexFunc(asked, func(h header) bool { return h.id == binary.BigEndian.Uint32(reply[4:]) })
		if i < 0 {
			return reply
		}
		request := asked[i]
		asked = asked[i+1:]
		return r.rewrite(request, reply)
	})
}

// maxUnanswered bounds what is remembered of requests with acks=0, which never get a reply.
const maxUnanswered = 100_000

// pump copies frames until either connection fails, or change gives nil.
func pump(to io.Writer, from io.Reader, change func(frame []byte) []byte) {
	in := bufio.NewReader(from)
	var frame bytes.Buffer
	for {
		head, err := in.Peek(4)
		if err != nil {
			return
		}
		size := int64(binary.BigEndian.Uint32(head))
		if frame.Reset(); size < 4 || size > maxFrame {
			return
		}
		if _, err := io.CopyN(&frame, in, 4+size); err != nil {
			return
		}
		changed := change(frame.Bytes())
		if _, err := to.Write(changed); err != nil || changed == nil {
			return
		}
	}
}
