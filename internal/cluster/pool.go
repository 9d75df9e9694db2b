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

// Get returns a cluster that fits spec, replacing the one before it if that does not.
func (p *Pool) Get(ctx context.Context, spec scenario.Cluster) (c *Cluster, err error) {
	if p.current != nil && p.spec.Same(spec) {
		return p.current, nil
	}
	if err := p.Close(); err != nil {
		return nil, err
	}
	p.Starting("start " + p.Provider.Describe(spec))
	p.spec = spec
	p.current, err = p.Provider.Start(ctx, spec, false)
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
