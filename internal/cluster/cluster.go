// Package cluster starts or reaches the Kafka that a scenario asks for, and hands it over ready.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/mem"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/testcontainers"
)

// The kinds of cluster.
const (
	Containers = "containers"
	Embedded   = "embedded"
	External   = "external"
)

// startTimeout bounds the wait for every broker to be listed.
const startTimeout = 3 * time.Minute

// Cluster is a running Kafka. Runs may share one, one after another.
type Cluster struct {
	history.Cluster
	Seeds []string
	Nodes *testcontainers.Cluster // nil unless it is in containers
	Lasts bool                    // it outlives this process
	Room  Room
	Close func() error
}

// Provider starts clusters of one kind.
type Provider struct {
	Kind   string
	Room   Room
	Reuse  bool // take a kept cluster, if one fits and is free
	seeds  []string
	engine *testcontainers.Engine
	image  string
}

// NewProvider checks that this machine can provide the kind of cluster, without starting one.
func NewProvider(ctx context.Context, kind, image string, say func(string)) (*Provider, error) {
	if kind == Embedded {
		memory, err := mem.VirtualMemoryWithContext(ctx)
		if err != nil {
			return nil, err
		}
		return &Provider{Kind: kind, Room: Room{Bytes: memory.Available / 3, Of: "memory that the embedded cluster may use"}}, nil
	}
	engine, err := testcontainers.Connect(ctx)
	if err == nil {
		err = engine.Reachable()
	}
	if err != nil {
		return nil, err
	}
	p := &Provider{Kind: kind, engine: engine}
	if p.image, err = engine.Image(ctx, image, func(name string) { say("pulling " + name) }); err != nil {
		return nil, err
	}
	p.Room, err = EngineRoom(engine)
	return p, err
}

// ImageIdentity is the image's name and id, which differs between builds of one name.
func (p *Provider) ImageIdentity(ctx context.Context) string {
	if p.engine == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.19s)", p.image, p.engine.ImageID(ctx, p.image))
}

// Start says what it is doing, and returns once every broker is listed. With keep, a cluster in
// containers is marked as meant to outlive this process.
func (p *Provider) Start(ctx context.Context, s *scenario.Scenario, keep bool, say func(string)) (c *Cluster, err error) {
	switch p.Kind {
	case External:
		say("connect to " + strings.Join(p.seeds, ","))
		c, err = p.external(ctx, s.Access)
	case Embedded:
		say("start the embedded cluster")
		c, err = embedded(s.Cluster.Brokers)
	default:
		c, err = p.containers(ctx, s.Cluster, keep, say)
	}
	if err != nil {
		return nil, s.RedactError(err)
	}
	c.Kind, c.Bootstrap, c.Room = p.Kind, strings.Join(c.Seeds, ","), p.Room
	return c, nil
}

func embedded(brokers int) (*Cluster, error) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(brokers), kfake.GroupMinSessionTimeout(100*time.Millisecond),
		kfake.BrokerConfigs(map[string]string{
			"group.consumer.session.timeout.ms": "6000", "group.consumer.heartbeat.interval.ms": "1000",
		}))
	if err != nil {
		return nil, err
	}
	return &Cluster{Cluster: history.Cluster{Brokers: brokers, Simulated: true}, Seeds: fake.ListenAddrs(), Close: func() error {
		fake.Close()
		return nil
	}}, nil
}

func (p *Provider) containers(ctx context.Context, want scenario.Cluster, keep bool, say func(string)) (c *Cluster, err error) {
	c = &Cluster{Cluster: history.Cluster{Brokers: want.Brokers, Image: p.image}}
	spec := testcontainers.Spec{Image: p.image, Brokers: want.Brokers, Controllers: want.Controllers, Config: want.Config, Keep: keep}
	if p.Reuse {
		if c.Nodes, err = p.engine.Reuse(ctx, spec); err != nil {
			return nil, err
		}
	}
	if c.Reused = c.Nodes != nil; c.Reused {
		say("reuse the kept cluster " + c.Nodes.Name)
		c.Close, c.Lasts = c.Nodes.Release, true
	} else {
		say(fmt.Sprintf("start a %d-broker cluster from %s", want.Brokers, p.image))
		if c.Nodes, err = p.engine.Start(ctx, spec); err != nil {
			return nil, err
		}
		c.Close = c.Nodes.Remove
	}
	c.Seeds = c.Nodes.Bootstrap()
	if err := c.await(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// await waits for the brokers, and gives up at once if a node exits.
func (c *Cluster) await(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		for client.Sleep(ctx, time.Second) {
			if err := c.Nodes.Running(ctx); err != nil {
				fail(err)
			}
		}
	}()
	waiting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	admin, err := client.Connect(waiting, client.Target{Seeds: c.Seeds}, c.Brokers)
	if err == nil {
		admin.Close()
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("the cluster was not ready after %v: %w", startTimeout, err)
}
