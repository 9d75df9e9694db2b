package testcontainers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"

	"github.com/orderbench/orderbench/internal/owner"
)

// Everything that a cluster creates carries labels that say whose it is.
const (
	clusterLabel = "orderbench.cluster"
	hostLabel    = "orderbench.host"
	pidLabel     = "orderbench.pid"
	spaceLabel   = "orderbench.space"
	sinceLabel   = "orderbench.since"
	insideLabel  = "orderbench.inside" // the container that the process is in
	keepLabel    = "orderbench.keep"
	specLabel    = "orderbench.spec"
	nodeLabel    = "orderbench.node" // its id, whether it is a broker, and its two addresses
	portLabel    = "orderbench.port"
)

func (c *Cluster) labels() map[string]string {
	self := owner.Self()
	return map[string]string{
		clusterLabel: c.Name, keepLabel: strconv.FormatBool(c.spec.Keep), specLabel: c.fingerprint, insideLabel: c.engine.self,
		hostLabel: self.Host, spaceLabel: self.Space, pidLabel: fmt.Sprint(self.PID), sinceLabel: fmt.Sprint(self.Since),
	}
}

// ownerIsDead reports whether the process that made something is certainly gone: seen to be, or in a
// container that no longer runs.
func (e *Engine) ownerIsDead(ctx context.Context, labels map[string]string) bool {
	if id := labels[insideLabel]; id != "" && id != e.self {
		found, err := e.docker.ContainerInspect(ctx, id)
		return cerrdefs.IsNotFound(err) || (err == nil && !found.State.Running)
	}
	pid, err := strconv.ParseInt(labels[pidLabel], 10, 32)
	since, _ := strconv.ParseInt(labels[sinceLabel], 10, 64) // 0 is not known
	return err == nil && owner.Owner{Host: labels[hostLabel], Space: labels[spaceLabel], PID: int32(pid), Since: since}.Dead()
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
		joined, _ := e.docker.NetworkInspect(ctx, n.ID, network.InspectOptions{}) // if that fails, so does the removal
		for id := range joined.Containers {
			errs = append(errs, e.docker.NetworkDisconnect(ctx, n.ID, id, true))
		}
		errs = append(errs, e.docker.NetworkRemove(ctx, n.ID))
	}
	if err = errors.Join(append(errs, err)...); err != nil {
		return fmt.Errorf("removing cluster %s (orderbench clean tries again): %w", cluster, err)
	}
	return nil
}

// Leftover is a cluster that no live run has made or is using.
type Leftover struct {
	Name    string
	Kept    bool // on purpose, with --keep
	Brokers []string
}

// Leftovers lists them. A cluster of another machine that shares the engine is left out, as there is
// no telling whether it is live.
func (e *Engine) Leftovers(ctx context.Context) (left []Leftover, err error) {
	containers, networks, err := e.labelled(ctx, clusterLabel)
	parts := map[string][]map[string]string{}
	for _, c := range containers {
		parts[c.Labels[clusterLabel]] = append(parts[c.Labels[clusterLabel]], c.Labels)
	}
	for _, n := range networks {
		parts[n.Labels[clusterLabel]] = append(parts[n.Labels[clusterLabel]], n.Labels)
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if slices.ContainsFunc(parts[name], func(labels map[string]string) bool { return !e.ownerIsDead(ctx, labels) }) {
			continue
		}
		l := Leftover{Name: name}
		for _, labels := range parts[name] {
			if node := strings.Fields(labels[nodeLabel]); len(node) > 0 {
				l.Brokers = append(l.Brokers, node[len(node)-1])
			}
			l.Kept = l.Kept || labels[keepLabel] == "true"
		}
		left = append(left, l)
	}
	return left, err
}
