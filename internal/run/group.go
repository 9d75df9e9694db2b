package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// group is the application's pods.
type group struct {
	*run
	life context.Context // ends when the harness stops every pod where it is
	end  context.CancelFunc

	podsMu sync.Mutex
	pods   []*pod
}

func newGroup(r *run) *group {
	g := &group{run: r}
	g.life, g.end = context.WithCancel(context.Background())
	for range r.App.Members {
		g.add()
	}
	if r.App.Liveness > 0 {
		r.tasks.Go(g.probe)
	}
	return g
}

func (g *group) add() *pod {
	g.podsMu.Lock()
	defer g.podsMu.Unlock()
	p := newPod(g, fmt.Sprintf("member-%d", len(g.pods)+1))
	g.pods = append(g.pods, p)
	p.Start()
	return p
}

func (g *group) all() []*pod {
	g.podsMu.Lock()
	defer g.podsMu.Unlock()
	return slices.Clone(g.pods)
}

// awaitOwners waits until every consumer has joined, every partition has one owner, and the
// assignment has stopped changing.
func (g *group) awaitOwners(ctx context.Context) error {
	hurried := time.Now()
	return client.Until(ctx, func(context.Context) error {
		// The first to join would hear of the others only at their next heartbeat.
		if pods := g.all(); !g.Consumer.Typed.ServerSide && time.Since(hurried) > 300*time.Millisecond &&
			slices.ContainsFunc(pods, func(p *pod) bool { return !p.Joined() }) {
			for _, p := range pods {
				p.current().rejoin()
			}
			hurried = time.Now()
		}
		leases := g.app.Leases()
		owned, held, newest := map[int32]bool{}, map[string]int{}, history.Micros(0)
		for _, l := range leases {
			owned[l.Partition], newest = true, max(newest, l.From)
			held[l.Member]++
		}
		var err error
		switch partitions := int(g.partitions.Load()); {
		case len(leases) > len(owned):
			err = errors.New("a partition has two owners, so one has not said that it was revoked")
		case len(owned) < partitions:
			err = fmt.Errorf("%d of %d partitions have an owner", len(owned), partitions)
		case len(held) < min(partitions, g.App.Members*g.App.Concurrency),
			slices.ContainsFunc(g.all(), func(p *pod) bool { return !p.Joined() }):
			err = errors.New("not every consumer has its share")
		case (g.clock.Now() - newest).Duration() < 200*time.Millisecond:
			err = errors.New("the group is still rebalancing")
		}
		if err != nil {
			return errors.Join(err, g.problem())
		}
		return nil
	})
}

// problem is some consumer's last error, for when the group is not doing its work.
func (g *group) problem() error {
	for _, p := range g.all() {
		if err := p.current().problem(); err != nil {
			return err
		}
	}
	return nil
}

// use is the totals of every consumer that is running.
func (g *group) use() (all []history.ConsumerUse) {
	for _, p := range g.all() {
		if !p.current().ended() {
			for _, c := range p.consumers {
				use, _ := c.Use()
				all = append(all, use)
			}
		}
	}
	return all
}

// probe is a liveness probe that a busy pod cannot answer: it kills and restarts any pod that has had
// one poll in hand for too long.
func (g *group) probe() {
	for client.Sleep(g.life, 100*time.Millisecond) {
		for _, p := range g.all() {
			for _, c := range p.consumers {
				if _, inHand := c.Use(); inHand > g.App.Liveness && g.life.Err() == nil {
					g.Observer.Event(p.name + " failed its liveness probe and was restarted")
					p.Crash()
					p.Start()
				}
			}
		}
	}
}

// stop has every pod finish its poll, commit and leave, and then abandons any that has not.
func (g *group) stop(ctx context.Context) (err error) {
	for _, p := range g.all() {
		p.current().leave()
	}
	for _, p := range g.all() {
		err = errors.Join(err, p.Stop(ctx))
	}
	g.abandon()
	return err
}

// abandon stops every pod where it is.
func (g *group) abandon() {
	g.end()
	for _, p := range g.all() {
		p.Crash()
	}
}
