// Package cluster starts the Kafka that a scenario asks for, real or embedded, and hands it over ready.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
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
)

// startTimeout bounds the wait for every broker to be listed.
const startTimeout = 3 * time.Minute

// Cluster is a running Kafka. Runs may share one, one after another.
type Cluster struct {
	history.Cluster
	Seeds []string
	Nodes *testcontainers.Cluster // nil when embedded
	Room  Room
	Close func() error
}

// Provider starts clusters of one kind.
type Provider struct {
	Kind   string
	Room   Room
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
	if err != nil {
		return nil, err
	}
	p := &Provider{Kind: kind, engine: engine}
	if p.image, err = engine.Image(ctx, image, func(name string) { say("pulling " + name) }); err != nil {
		return nil, err
	}
	// Where the engine's disk is out of sight, in a virtual machine, it is a file on this one's.
	if p.Room, err = DiskRoom(engine.DataDir); err != nil {
		p.Room, err = DiskRoom(os.TempDir())
	}
	p.Room.Replicated = true
	return p, err
}

// ImageIdentity is the image's name and id, which differs between builds of one name.
func (p *Provider) ImageIdentity(ctx context.Context) string {
	if p.engine == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.19s)", p.image, p.engine.ImageID(ctx, p.image))
}

// Describe says what Start would start.
func (p *Provider) Describe(spec scenario.Cluster) string {
	if p.Kind == Embedded {
		return "the embedded cluster"
	}
	return fmt.Sprintf("a %d-broker cluster from %s", spec.Brokers, p.image)
}

// Start starts a cluster and waits until every broker is listed. With keep, it is marked as meant to
// outlive this process.
func (p *Provider) Start(ctx context.Context, spec scenario.Cluster, keep bool) (*Cluster, error) {
	c := &Cluster{Cluster: history.Cluster{Kind: p.Kind, Brokers: spec.Brokers, Image: p.image}, Room: p.Room}
	if p.Kind == Embedded {
		fake, err := kfake.NewCluster(kfake.NumBrokers(spec.Brokers), kfake.GroupMinSessionTimeout(100*time.Millisecond),
			kfake.BrokerConfigs(map[string]string{
				"group.consumer.session.timeout.ms": "6000", "group.consumer.heartbeat.interval.ms": "1000",
			}))
		if err != nil {
			return nil, err
		}
		c.Seeds, c.Simulated = fake.ListenAddrs(), true
		c.Close = func() error {
			fake.Close()
			return nil
		}
	} else {
		nodes, err := p.engine.Start(ctx, testcontainers.Spec{
			Image: p.image, Brokers: spec.Brokers, Controllers: spec.Controllers, Config: spec.Config, Keep: keep,
		})
		if err != nil {
			return nil, err
		}
		c.Seeds, c.Nodes, c.Close = nodes.Bootstrap(), nodes, nodes.Remove
		if err := c.await(ctx); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	c.Bootstrap = strings.Join(c.Seeds, ",")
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

// Room is the space that a run's data may take somewhere.
type Room struct {
	Bytes      uint64
	Of         string
	Replicated bool // each replica takes its own share
}

// DiskRoom is nine tenths of the free space on the disk that holds dir.
func DiskRoom(dir string) (Room, error) {
	usage, err := disk.Usage(dir)
	if err != nil {
		return Room{}, fmt.Errorf("reading the free space at %s: %w", dir, err)
	}
	return Room{Bytes: usage.Free / 10 * 9, Of: "disk that is free at " + dir}, nil
}
