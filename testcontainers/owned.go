package testcontainers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/shirou/gopsutil/v4/process"
)

// Everything that a cluster creates carries labels that say whose it is.
const (
	clusterLabel = "orderbench.cluster"
	hostLabel    = "orderbench.host"
	pidLabel     = "orderbench.pid"
	keepLabel    = "orderbench.keep"
	portLabel    = "orderbench.port"
)

func (c *Cluster) labels() map[string]string {
	host, _ := os.Hostname() // an empty name is as good as any
	return map[string]string{
		clusterLabel: c.Name, hostLabel: host, pidLabel: strconv.Itoa(os.Getpid()), keepLabel: strconv.FormatBool(c.spec.Keep),
	}
}

func (e *Engine) labelled(ctx context.Context, label string) ([]container.Summary, []network.Summary, error) {
	match := filters.NewArgs(filters.Arg("label", label))
	containers, err1 := e.docker.ContainerList(ctx, container.ListOptions{All: true, Filters: match})
	networks, err2 := e.docker.NetworkList(ctx, network.ListOptions{Filters: match})
	return containers, networks, cmp.Or(err1, err2)
}

// Remove deletes all that the named cluster created.
func (e *Engine) Remove(ctx context.Context, cluster string) error {
	containers, networks, err := e.labelled(ctx, clusterLabel+"="+cluster)
	errs := make([]error, len(containers))
	var wg sync.WaitGroup
	for i, c := range containers {
		wg.Go(func() {
			errs[i] = e.docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
		})
	}
	wg.Wait()
	for _, n := range networks {
		errs = append(errs, e.docker.NetworkRemove(ctx, n.ID))
	}
	if err = errors.Join(append(errs, err)...); err != nil {
		return fmt.Errorf("removing cluster %s (orderbench clean tries again): %w", cluster, err)
	}
	return nil
}

// Leftover is a cluster whose run has ended.
type Leftover struct {
	Name string
	Kept bool // on purpose, with --keep
}

// Leftovers lists the clusters that were started from this host by processes that no longer run.
// Those of other hosts that share the engine are left out, as there is no telling whether they are live.
func (e *Engine) Leftovers(ctx context.Context) ([]Leftover, error) {
	host, _ := os.Hostname()
	containers, networks, err := e.labelled(ctx, hostLabel+"="+host)
	owners := map[string]map[string]string{}
	for _, c := range containers {
		owners[c.Labels[clusterLabel]] = c.Labels
	}
	for _, n := range networks {
		owners[n.Labels[clusterLabel]] = n.Labels
	}
	var left []Leftover
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		pid, _ := strconv.ParseInt(owners[name][pidLabel], 10, 32)
		if alive, err := process.PidExistsWithContext(ctx, int32(pid)); err == nil && !alive {
			left = append(left, Leftover{name, owners[name][keepLabel] == "true"})
		}
	}
	return left, err
}

// freePorts picks loopback ports for brokers. A broker must get its port back after a restart, so
// they lie below the range that systems give to outgoing connections, and clear of the ports of
// other runs' brokers, which may be down just now.
func (e *Engine) freePorts(ctx context.Context, n int) (ports []int, err error) {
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
			if ports = append(ports, lowest+offset); len(ports) == n {
				return ports, nil
			}
		}
	}
	return nil, errors.New("no free port on loopback")
}
