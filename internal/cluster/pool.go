package cluster

import (
	"context"

	"github.com/orderbench/orderbench/internal/scenario"
)

// Pool keeps one cluster warm for as long as the runs that ask for one can share it.
type Pool struct {
	Provider *Provider
	Starting func(what string)

	spec    scenario.Cluster
	current *Cluster
}

// Get returns a cluster that fits the scenario, replacing the one before it if that does not.
func (p *Pool) Get(ctx context.Context, s *scenario.Scenario) (c *Cluster, err error) {
	if p.current != nil && p.spec.Same(s.Cluster) && !s.External { // scenarios may log in differently
		return p.current, nil
	}
	if err := p.Close(); err != nil {
		return nil, err
	}
	p.spec = s.Cluster
	p.current, err = p.Provider.Start(ctx, s, false, p.Starting)
	return p.current, err
}

// Close removes the current cluster, if there is one. The next Get starts afresh.
func (p *Pool) Close() error {
	c := p.current
	if p.current = nil; c == nil {
		return nil
	}
	return c.Close()
}
