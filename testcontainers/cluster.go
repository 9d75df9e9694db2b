package testcontainers

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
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

// dedicated is how many controllers are nodes of their own.
func (s Spec) dedicated() int {
	if s.Brokers == 1 && s.Controllers == 1 {
		return 0
	}
	return s.Controllers
}

// FirstController is the id of the first dedicated controller. Brokers count from 1.
const FirstController = 101

// Cluster is a set of running nodes. Clients reach brokers on loopback or, from inside a container,
// on the clients' network. Nodes reach each other on a second network, at addresses that never change.
type Cluster struct {
	Name string

	engine          *Engine
	spec            Spec
	id, fingerprint string
	clients, peers  string // the networks' names
	nodes           []*node
}

type node struct {
	id                 int32
	broker, controller bool
	name               string
	peerIP             netip.Addr
	address            string // at which clients reach a broker
}

// Start creates the nodes in parallel and returns once their processes are running; ask the cluster
// itself whether it is ready. If it fails, nothing is left behind.
func (e *Engine) Start(ctx context.Context, spec Spec) (*Cluster, error) {
	for attempt := 1; ; attempt++ {
		c := &Cluster{engine: e, spec: spec, fingerprint: e.fingerprint(ctx, spec)}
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

	subnet, err := c.createFixedNetwork(ctx, c.peers)
	if err != nil {
		return err
	}
	addresses, err := c.createClientNetwork(ctx)
	if err != nil {
		return err
	}
	for i, address := range addresses {
		c.nodes = append(c.nodes, &node{id: int32(1 + i), broker: true, controller: c.spec.dedicated() == 0, address: address})
	}
	for i := range c.spec.dedicated() {
		c.nodes = append(c.nodes, &node{id: int32(FirstController + i), controller: true, address: "-"})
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
	return errors.Join(append(errs, c.join(ctx))...)
}

// run starts one node through testcontainers' Kafka module, whose own start script suits only
// Confluent's image and hides SIGTERM from the broker.
func (c *Cluster) run(ctx context.Context, n *node) error {
	const port = nat.Port(clientPort + "/tcp")
	labels, ports := c.labels(), nat.PortMap{}
	labels[nodeLabel] = fmt.Sprint(n.id, " ", n.broker, " ", n.peerIP, " ", n.address)
	host, hostPort, _ := net.SplitHostPort(n.address)
	if c.engine.Inside == "" {
		ports[port], labels[portLabel] = []nat.PortBinding{{HostIP: "127.0.0.1", HostPort: hostPort}}, hostPort
	}
	_, err := kafka.Run(ctx, c.spec.Image,
		tc.WithName(n.name), tc.WithLabels(labels), tc.WithEntrypoint("/etc/kafka/docker/run"), tc.WithCmd(),
		tc.CustomizeRequestOption(func(req *tc.GenericContainerRequest) error {
			req.Env, req.ExposedPorts, req.Networks = c.environment(n), []string{string(port)}, []string{c.clients}
			return nil
		}),
		tc.WithHostConfigModifier(func(config *container.HostConfig) { config.PortBindings = ports }),
		tc.WithEndpointSettingsModifier(func(settings map[string]*network.EndpointSettings) {
			if c.engine.Inside != "" && n.broker {
				settings[c.clients].IPAMConfig = &network.EndpointIPAMConfig{IPv4Address: host}
			}
		}),
		tc.WithLifecycleHooks(tc.ContainerLifecycleHooks{PostCreates: []tc.ContainerHook{
			func(ctx context.Context, _ tc.Container) error { return c.Rejoin(ctx, n.id) },
		}}))
	return err
}

// Bootstrap is the address of every broker.
func (c *Cluster) Bootstrap() (addresses []string) {
	for _, n := range c.nodes {
		if n.broker {
			addresses = append(addresses, n.address)
		}
	}
	return addresses
}

const removeTimeout = 30 * time.Second

// Remove deletes the cluster's containers, volumes and networks. It runs to its own deadline, so
// that it still works after Ctrl-C.
func (c *Cluster) Remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
	defer cancel()
	return c.engine.Remove(ctx, c.Name)
}
