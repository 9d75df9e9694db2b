package run

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/wire"
)

// consumers are what one process of a pod runs.
type consumers interface {
	// run consumes until leave ends, and then finishes in good order. If alive ends it stops at once.
	run(alive, leave context.Context) error
	joined() bool
	// problem is the last thing that went wrong, for when the group is not doing its work.
	problem() error
	freeze() (thaw func())
	// refresh looks for new partitions now, and rejoin takes part in a rebalance now, where that can be asked.
	refresh()
	rejoin()
}

// members are the built-in consumers.
type members struct {
	network *wire.Network
	all     []*client.Member
}

func newMembers(p *pod, network *wire.Network) members {
	g, m := p.group, members{network: network}
	for i, c := range p.consumers {
		m.all = append(m.all, &client.Member{
			Target: g.target, Name: p.names[i], Config: g.Consumer.Typed, Commit: g.App.Commit,
			Pooled: g.App.Workers > 1, Dial: network.Dial, App: c,
		})
	}
	return m
}

func (m members) run(alive, leave context.Context) error {
	var all errgroup.Group
	for _, member := range m.all {
		all.Go(func() error { return member.Run(alive, leave) })
	}
	return all.Wait()
}

func (m members) joined() bool {
	return !slices.ContainsFunc(m.all, func(member *client.Member) bool { return !member.Joined() })
}

func (m members) problem() error {
	for _, member := range m.all {
		if err := member.Problem(); err != nil {
			return fmt.Errorf("the last error of %s: %w", member.Name, err)
		}
	}
	return nil
}

func (m members) freeze() (thaw func()) { return m.network.Freeze() }

func (m members) refresh() {
	for _, member := range m.all {
		member.Refresh()
	}
}

func (m members) rejoin() {
	for _, member := range m.all {
		member.Rejoin()
	}
}
