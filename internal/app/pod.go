package app

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Pod is one process of the application. A consumer fault hits a whole pod.
type Pod struct {
	app  *App
	gate atomic.Pointer[gate]
}

// NewPod adds a pod with no consumers.
func (a *App) NewPod() *Pod { return &Pod{app: a} }

type gate struct {
	caught, open chan struct{}
	passed       chan struct{} // a record was reported that cannot be held
	catch        sync.Once
}

// Hold stops the pod's handlers just before their next effect, until release is called. It waits up
// to patience for one to get there, and reports whether one did: a fault that finds no record in
// hand tests little.
func (p *Pod) Hold(ctx context.Context, patience time.Duration) (caught bool, release func()) {
	g := &gate{caught: make(chan struct{}), passed: make(chan struct{}, 1), open: make(chan struct{})}
	p.gate.Store(g)
	select {
	case <-g.caught:
		caught = true
	case <-g.passed:
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return caught, func() {
		p.gate.CompareAndSwap(g, nil)
		close(g.open)
	}
}

// slip ends the wait of Hold, as a record that was just reported is the nearest thing to one in hand.
func (p *Pod) slip() {
	if g := p.gate.Load(); g != nil {
		select {
		case g.passed <- struct{}{}:
		default:
		}
	}
}

// pass waits while the pod is held.
func (p *Pod) pass(ctx context.Context) {
	if g := p.gate.Load(); g != nil {
		g.catch.Do(func() { close(g.caught) })
		select {
		case <-g.open:
		case <-ctx.Done():
		}
	}
}
