package testcontainers

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
)

// createFixedNetwork makes an internal network, and returns its subnet. Docker gives fixed addresses
// only in a subnet that was asked for by name, so it is first left to choose a free one.
func (c *Cluster) createFixedNetwork(ctx context.Context, name string) (netip.Prefix, error) {
	docker, options := c.engine.docker, network.CreateOptions{Labels: c.labels(), Internal: true}
	if _, err := docker.NetworkCreate(ctx, name, options); err != nil {
		return netip.Prefix{}, err
	}
	trial, err := docker.NetworkInspect(ctx, name, network.InspectOptions{})
	if err = errors.Join(err, docker.NetworkRemove(ctx, name)); err != nil {
		return netip.Prefix{}, err
	}
	for _, pool := range trial.IPAM.Config {
		if subnet, err := netip.ParsePrefix(pool.Subnet); err == nil && subnet.Addr().Is4() {
			options.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: pool.Subnet}}}
			_, err = docker.NetworkCreate(ctx, name, options)
			return subnet, err
		}
	}
	return netip.Prefix{}, errors.New("the engine gave the network no IPv4 subnet")
}

// createClientNetwork returns an address for each broker that it keeps over a restart.
func (c *Cluster) createClientNetwork(ctx context.Context) (addresses []string, err error) {
	if c.engine.Inside == "" {
		if _, err := c.engine.docker.NetworkCreate(ctx, c.clients, network.CreateOptions{Labels: c.labels()}); err != nil {
			return nil, err
		}
		return c.engine.freePorts(ctx, c.spec.Brokers)
	}
	subnet, err := c.createFixedNetwork(ctx, c.clients)
	const handedOut = 32 // the engine gives the lowest to controllers and to clients
	for i, ip := 0, subnet.Addr(); len(addresses) < c.spec.Brokers; i, ip = i+1, ip.Next() {
		if i > handedOut {
			addresses = append(addresses, ip.String()+":"+clientPort)
		}
	}
	return addresses, err
}

// freePorts picks loopback ports for brokers. A broker must get its port back after a restart, so
// they lie below the range that systems give to outgoing connections, and clear of the ports of
// other runs' brokers, which may be down just now.
func (e *Engine) freePorts(ctx context.Context, n int) (addresses []string, err error) {
	others, _, err := e.labelled(ctx, portLabel)
	if err != nil {
		return nil, err
	}
	const lowest, count = 20000, 12000
	for _, offset := range rand.Perm(count) {
		port := strconv.Itoa(lowest + offset)
		if slices.ContainsFunc(others, func(c container.Summary) bool { return c.Labels[portLabel] == port }) {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			if addresses = append(addresses, "127.0.0.1:"+port); len(addresses) == n {
				return addresses, nil
			}
		}
	}
	return nil, errors.New("no free port on loopback")
}
