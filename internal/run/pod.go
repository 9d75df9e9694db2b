package run

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/wire"
)

// pod is one member of the application, which outlives the processes that it runs as.
type pod struct {
	*app.Pod
	group     *group
	name      string
	names     []string // of its consumers
	consumers []*app.Consumer

	mu      sync.Mutex
	process *process
	exits   atomic.Int32 // of the user's program, that the harness did not cause
}

// process is one life of a pod.
type process struct {
	network *wire.Network
	consumers
	crash context.CancelCauseFunc
	leave context.CancelFunc
	done  chan struct{}
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func newPod(g *group, name string) *pod {
	p := &pod{Pod: g.app.NewPod(), group: g, name: name}
	for i := range g.App.Concurrency {
		consumer := name
		if g.App.Concurrency > 1 {
			consumer = fmt.Sprintf("%s.%d", name, i+1)
		}
		p.names, p.consumers = append(p.names, consumer), append(p.consumers, p.NewConsumer(consumer))
	}
	return p
}

func (p *pod) current() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.process
}

func (p *pod) Name() string { return p.name }

// Start starts a new process as soon as the one before it, if any, has ended.
func (p *pod) Start() {
	g := p.group
	p.mu.Lock()
	defer p.mu.Unlock()
	before, next := p.process, &process{network: g.target.Network(), done: make(chan struct{})}
	if before != nil {
		before.leave()
	}
	alive, crash := context.WithCancelCause(g.life)
	leave, goodbye := context.WithCancel(alive)
	next.crash, next.leave, p.process = crash, goodbye, next
	if next.consumers = newMembers(p, next.network); g.App.Command != nil {
		next.consumers = &program{pod: p, network: next.network}
	}
	go func() {
		defer close(next.done)
		defer crash(nil)
		if before != nil {
			stop := context.AfterFunc(alive, func() { before.crash(context.Cause(alive)) })
			<-before.done
			stop()
		}
		if err := next.run(alive, leave); err != nil {
			g.abort(fmt.Errorf("%s: %w", p.name, err))
		}
	}()
}

func (p *pod) Stop(ctx context.Context) error {
	process := p.current()
	process.leave()
	select {
	case <-process.done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%s had not finished its poll and left in time", p.name)
	}
}

// Crash cuts the connections first, so that nothing that the client does in closing reaches a broker.
func (p *pod) Crash() {
	process := p.current()
	process.network.Cut()
	process.crash(app.ErrCrashed)
	<-process.done
}

func (p *pod) Freeze() (thaw func()) { return p.current().freeze() }

func (p *pod) Joined() bool { return p.current().joined() }

func (p *pod) Owned() (partitions []int32) {
	for _, l := range p.group.app.Leases() {
		if slices.Contains(p.names, l.Member) {
			partitions = append(partitions, l.Partition)
		}
	}
	slices.Sort(partitions)
	return partitions
}
