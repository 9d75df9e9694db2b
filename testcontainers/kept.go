package testcontainers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
)

// fingerprint is the same for two specs only if a cluster of one can stand in for the other.
func (e *Engine) fingerprint(ctx context.Context, spec Spec) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %d %q %t",
		e.ImageID(ctx, spec.Image), spec.Brokers, spec.Controllers, spec.Config, e.Inside != "")))
}

// Reuse takes a kept cluster that fits spec and that no run is using, and undoes any fault that a
// killed run left in force. It returns nil if there is none. Release gives the cluster back.
func (e *Engine) Reuse(ctx context.Context, spec Spec) (*Cluster, error) {
	spec.Keep = true
	fingerprint := e.fingerprint(ctx, spec)
	containers, _, err := e.labelled(ctx, specLabel+"="+fingerprint)
	if err != nil {
		return nil, err
	}
	byCluster := map[string][]container.Summary{}
	for _, found := range containers {
		if labels := found.Labels; labels[keepLabel] == "true" && labels[nodeLabel] != "" && e.ownerIsDead(ctx, labels) {
			byCluster[labels[clusterLabel]] = append(byCluster[labels[clusterLabel]], found)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byCluster)) {
		c := &Cluster{Name: name, engine: e, spec: spec, fingerprint: fingerprint, clients: name + "-clients", peers: name + "-peers"}
		if len(byCluster[name]) != spec.Brokers+spec.dedicated() || !c.claim(ctx) {
			continue
		}
		for _, found := range byCluster[name] {
			err = errors.Join(err, c.revive(ctx, found))
		}
		slices.SortFunc(c.nodes, func(a, b *node) int { return cmp.Compare(a.id, b.id) })
		if err = errors.Join(err, c.join(ctx)); err != nil {
			return nil, errors.Join(fmt.Errorf("reusing cluster %s (orderbench clean --kept removes it): %w", name, err), c.Release())
		}
		return c, nil
	}
	return nil, nil
}

// claim makes a container that is never started. The engine gives a name to one container at a time,
// which makes it a lock for every process that shares the engine.
func (c *Cluster) claim(ctx context.Context) bool {
	docker, ctx := c.engine.docker, context.WithoutCancel(ctx)
	if old, err := docker.ContainerInspect(ctx, c.lock()); err == nil && c.engine.ownerIsDead(ctx, old.Config.Labels) {
		_ = docker.ContainerRemove(ctx, old.ID, container.RemoveOptions{RemoveVolumes: true}) // another may have been quicker
	}
	_, err := docker.ContainerCreate(ctx, &container.Config{Image: c.spec.Image, Cmd: []string{"true"}, Labels: c.labels()},
		&container.HostConfig{NetworkMode: "none"}, nil, nil, c.lock())
	return err == nil
}

func (c *Cluster) lock() string { return c.Name + "-in-use" }

// Release leaves a reused cluster up for the next run.
func (c *Cluster) Release() error {
	ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
	defer cancel()
	if err := c.engine.docker.ContainerRemove(ctx, c.lock(), container.RemoveOptions{RemoveVolumes: true}); !cerrdefs.IsNotFound(err) {
		return err
	}
	return nil
}

func (c *Cluster) revive(ctx context.Context, found container.Summary) error {
	n := new(node)
	var peerIP string
	if _, err := fmt.Sscan(found.Labels[nodeLabel], &n.id, &n.broker, &peerIP, &n.address); err != nil {
		return err
	}
	var err error
	n.name = fmt.Sprintf("%s-%d", c.Name, n.id)
	n.peerIP, err = netip.ParseAddr(peerIP)
	c.nodes = append(c.nodes, n)
	if found.State == container.StatePaused {
		err = errors.Join(err, c.Resume(ctx, n.id))
	}
	if _, joined := found.NetworkSettings.Networks[c.peers]; !joined {
		err = errors.Join(err, c.Rejoin(ctx, n.id))
	}
	if err = errors.Join(err, c.LimitCPU(ctx, n.id, 0)); found.State != container.StateRunning && found.State != container.StatePaused {
		err = errors.Join(err, c.Start(ctx, n.id))
	}
	return err
}
