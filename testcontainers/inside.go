package testcontainers

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
)

// An engine mounts a container's own host name file from a directory named for its id.
var ownMount = regexp.MustCompile(`containers/([0-9a-f]{64})/(?:userdata/)?hostname`)

// findSelf learns whether this process is in one of the engine's own containers, as in a CI job
// that has the engine's socket. The host's loopback is then out of reach.
func (e *Engine) findSelf(ctx context.Context) {
	mounts, _ := os.ReadFile("/proc/self/mountinfo") // only Linux has it
	id := ownMount.FindSubmatch(mounts)
	if id == nil {
		return
	}
	if self, err := e.docker.ContainerInspect(ctx, string(id[1])); err == nil {
		if e.self = self.ID; !self.HostConfig.NetworkMode.IsHost() {
			e.Inside = cmp.Or(self.HostConfig.NetworkMode.ConnectedContainer(), self.ID)
		}
	}
}

// Reachable fails if brokers that the engine starts could not be reached from here.
func (e *Engine) Reachable() error {
	at, err := url.Parse(e.docker.DaemonHost())
	if err != nil || e.Inside != "" || at.Scheme == "unix" || at.Scheme == "npipe" || at.Hostname() == "localhost" || net.ParseIP(at.Hostname()).IsLoopback() {
		return nil //nolint:nilerr // the client has accepted the address, so it is a socket's path
	}
	return fmt.Errorf("the engine is on another host, %s, and brokers listen only on its loopback; mount the engine's socket, or run orderbench there", at.Hostname())
}

// join puts the container that this process is in on the cluster's client network.
func (c *Cluster) join(ctx context.Context) error {
	if c.engine.Inside == "" {
		return nil
	}
	_ = c.engine.docker.NetworkDisconnect(ctx, c.clients, c.engine.Inside, true) // an earlier run may have joined it
	return c.engine.docker.NetworkConnect(ctx, c.clients, c.engine.Inside, nil)
}
