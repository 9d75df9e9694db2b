package testcontainers

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"
	tc "github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/kafka"
)

// Spec describes a cluster.
type Spec struct {
	Image       string
	Brokers     int
	Controllers int               // one broker with one controller is a single combined node
	Config      map[string]string // server properties, over the defaults
	Keep        bool              // the cluster is meant to outlive this process
}

// FirstController is the id of the first dedicated controller. Brokers count from 1.
const FirstController = 101

// Cluster is a set of running nodes. Clients reach brokers on loopback; nodes reach each other on a
// second, internal network, at addresses that never change.
type Cluster struct {
	Name string

	engine         *Engine
	spec           Spec
	id             string
	clients, peers string // the networks' names
	nodes          []*node
}

type node struct {
	id                 int32
	broker, controller bool
	name               string
	peerIP             netip.Addr
	port               int // on the host's loopback; brokers only
}

// Start creates the nodes in parallel and returns once their processes are running; ask the cluster
// itself whether it is ready. If it fails, nothing is left behind.
func (e *Engine) Start(ctx context.Context, spec Spec) (*Cluster, error) {
	for attempt := 1; ; attempt++ {
		c := &Cluster{engine: e, spec: spec}
		// Engine calls are not abandoned half way: one could still create something after Remove looked.
		steady, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
		err := c.start(steady)
		cancel()
		if err = errors.Join(err, ctx.Err()); err == nil {
			return c, nil
		}
		err = errors.Join(err, c.Remove())
		// Another run can take a port or a subnet between our choosing it and our using it.
		taken := strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "already in use") ||
			strings.Contains(err.Error(), "overlaps")
		if !taken || attempt == 5 || ctx.Err() != nil {
			return nil, fmt.Errorf("starting the cluster: %w", err)
		}
	}
}

func (c *Cluster) start(ctx context.Context) error {
	var id [16]byte
	rand.Read(id[:])
	id[0] &= 0x7f // a cluster id that starts with a dash would be taken for an option
	c.id, c.Name = base64.RawURLEncoding.EncodeToString(id[:]), fmt.Sprintf("orderbench-%x", id[12:])
	c.clients, c.peers = c.Name+"-clients", c.Name+"-peers"

	subnet, err := c.createNetworks(ctx)
	if err != nil {
		return err
	}
	ports, err := c.engine.freePorts(ctx, c.spec.Brokers)
	if err != nil {
		return err
	}
	combined := c.spec.Brokers == 1 && c.spec.Controllers == 1
	for i, port := range ports {
		c.nodes = append(c.nodes, &node{id: int32(1 + i), broker: true, controller: combined, port: port})
	}
	for i := 0; i < c.spec.Controllers && !combined; i++ {
		c.nodes = append(c.nodes, &node{id: int32(FirstController + i), controller: true})
	}
	ip := subnet.Addr().Next() // the gateway's
	for _, n := range c.nodes {
		ip = ip.Next()
		n.peerIP, n.name = ip, fmt.Sprintf("%s-%d", c.Name, n.id)
	}

	errs := make([]error, len(c.nodes))
	var wg sync.WaitGroup
	for i, n := range c.nodes {
		wg.Go(func() { errs[i] = c.run(ctx, n) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// createNetworks returns the peers' subnet. Docker gives fixed addresses only in a subnet that was
// asked for by name, so it is first left to choose a free one.
func (c *Cluster) createNetworks(ctx context.Context) (netip.Prefix, error) {
	docker := c.engine.docker
	if _, err := docker.NetworkCreate(ctx, c.clients, network.CreateOptions{Labels: c.labels()}); err != nil {
		return netip.Prefix{}, err
	}
	peers := network.CreateOptions{Labels: c.labels(), Internal: true}
	if _, err := docker.NetworkCreate(ctx, c.peers, peers); err != nil {
		return netip.Prefix{}, err
	}
	trial, err := docker.NetworkInspect(ctx, c.peers, network.InspectOptions{})
	if err = errors.Join(err, docker.NetworkRemove(ctx, c.peers)); err != nil {
		return netip.Prefix{}, err
	}
	for _, pool := range trial.IPAM.Config {
		if subnet, err := netip.ParsePrefix(pool.Subnet); err == nil && subnet.Addr().Is4() {
			peers.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: pool.Subnet}}}
			_, err = docker.NetworkCreate(ctx, c.peers, peers)
			return subnet, err
		}
	}
	return netip.Prefix{}, errors.New("the engine gave the network no IPv4 subnet")
}

// run starts one node through testcontainers' Kafka module, whose own start script suits only
// Confluent's image and hides SIGTERM from the broker.
func (c *Cluster) run(ctx context.Context, n *node) error {
	const port = nat.Port(clientPort + "/tcp")
	binding := nat.PortBinding{HostIP: "127.0.0.1"}
	labels := c.labels()
	if n.broker {
		binding.HostPort = fmt.Sprint(n.port)
		labels[portLabel] = binding.HostPort
	}
	_, err := kafka.Run(ctx, c.spec.Image,
		tc.WithName(n.name), tc.WithLabels(labels), tc.WithEntrypoint("/etc/kafka/docker/run"), tc.WithCmd(),
		tc.CustomizeRequestOption(func(req *tc.GenericContainerRequest) error {
			req.Env, req.ExposedPorts, req.Networks = c.environment(n), []string{string(port)}, []string{c.clients}
			return nil
		}),
		tc.WithHostConfigModifier(func(host *container.HostConfig) { host.PortBindings = nat.PortMap{port: {binding}} }),
		tc.WithLifecycleHooks(tc.ContainerLifecycleHooks{PostCreates: []tc.ContainerHook{
			func(ctx context.Context, _ tc.Container) error { return c.Rejoin(ctx, n.id) },
		}}))
	return err
}

// Bootstrap is the address of every broker.
func (c *Cluster) Bootstrap() (addresses []string) {
	for _, n := range c.nodes {
		if n.broker {
			addresses = append(addresses, fmt.Sprintf("127.0.0.1:%d", n.port))
		}
	}
	return addresses
}

// Remove deletes the cluster's containers, volumes and networks. It runs to its own deadline, so
// that it still works after Ctrl-C.
func (c *Cluster) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return c.engine.Remove(ctx, c.Name)
}
