package testcontainers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/pkg/stdcopy"
)

// Exit codes of a process that a signal ended.
const (
	exitKilled     = 137
	exitTerminated = 143
)

// Nodes is the id of every node: brokers first, then dedicated controllers.
func (c *Cluster) Nodes() (ids []int32) {
	for _, n := range c.nodes {
		ids = append(ids, n.id)
	}
	return ids
}

// node returns the node with the given id, or one whose name no container has.
func (c *Cluster) node(id int32) *node {
	for _, n := range c.nodes {
		if n.id == id {
			return n
		}
	}
	return &node{name: fmt.Sprintf("%s-%d", c.Name, id)}
}

// Kill sends a node SIGKILL, and succeeds only if that is what ended it.
func (c *Cluster) Kill(ctx context.Context, id int32) error {
	if err := c.engine.docker.ContainerKill(ctx, c.node(id).name, "KILL"); err != nil {
		return err
	}
	return c.awaitExit(ctx, id, exitKilled)
}

// Stop sends a node SIGTERM, and succeeds only if it then shuts down in its own time.
func (c *Cluster) Stop(ctx context.Context, id int32) error {
	if err := c.engine.docker.ContainerKill(ctx, c.node(id).name, "TERM"); err != nil {
		return err
	}
	return c.awaitExit(ctx, id, exitTerminated)
}

func (c *Cluster) awaitExit(ctx context.Context, id int32, want int64) error {
	exited, failed := c.engine.docker.ContainerWait(ctx, c.node(id).name, container.WaitConditionNotRunning)
	select {
	case exit := <-exited:
		if exit.StatusCode != want {
			return fmt.Errorf("node %d exited with code %d, not %d", id, exit.StatusCode, want)
		}
		return nil
	case err := <-failed:
		return fmt.Errorf("node %d did not exit: %w", id, err)
	}
}

// Start starts a node again, with its address and its data. One that is still running is killed first.
func (c *Cluster) Start(ctx context.Context, id int32) error {
	return c.engine.docker.ContainerRestart(ctx, c.node(id).name, container.StopOptions{Timeout: new(0)})
}

// Pause suspends every process of a node.
func (c *Cluster) Pause(ctx context.Context, id int32) error {
	return c.engine.docker.ContainerPause(ctx, c.node(id).name)
}

// Resume undoes Pause.
func (c *Cluster) Resume(ctx context.Context, id int32) error {
	return c.engine.docker.ContainerUnpause(ctx, c.node(id).name)
}

// Isolate cuts a node off from the other nodes. Clients still reach it.
func (c *Cluster) Isolate(ctx context.Context, id int32) error {
	return c.engine.docker.NetworkDisconnect(ctx, c.peers, c.node(id).name, false)
}

// Rejoin undoes Isolate.
func (c *Cluster) Rejoin(ctx context.Context, id int32) error {
	n := c.node(id)
	return c.engine.docker.NetworkConnect(ctx, c.peers, n.name,
		&network.EndpointSettings{IPAMConfig: &network.EndpointIPAMConfig{IPv4Address: n.peerIP.String()}})
}

// LimitCPU holds a node to a share of one core, or lifts the limit if the share is 0.
func (c *Cluster) LimitCPU(ctx context.Context, id int32, share float64) error {
	const period = 100_000 // microseconds
	limit := container.Resources{CPUPeriod: period, CPUQuota: -1}
	if share > 0 {
		limit.CPUQuota = max(int64(share*period), 1000)
	}
	_, err := c.engine.docker.ContainerUpdate(ctx, c.node(id).name, container.UpdateConfig{Resources: limit})
	return err
}

// Logs is the last lines of a node's output since a time.
func (c *Cluster) Logs(ctx context.Context, id int32, since time.Time, lines int) (string, error) {
	stream, err := c.engine.docker.ContainerLogs(ctx, c.node(id).name,
		container.LogsOptions{ShowStdout: true, ShowStderr: true, Since: strconv.FormatInt(since.Unix(), 10), Tail: strconv.Itoa(lines)})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var text bytes.Buffer
	_, err = stdcopy.StdCopy(&text, &text, stream)
	return text.String(), err
}

// ErrBadConfig marks the failure of a node that Kafka would not start with the given properties.
var ErrBadConfig = errors.New("a node refused cluster.config")

// Running fails, with the node's own reason, if a node has exited.
func (c *Cluster) Running(ctx context.Context) error {
	for _, n := range c.nodes {
		state, err := c.engine.docker.ContainerInspect(ctx, n.name)
		if err != nil {
			return err
		}
		if state.State.Running {
			continue
		}
		logs, _ := c.Logs(ctx, n.id, time.Unix(1, 0), 200) // the exit is the news, with or without them
		reason := ""
		for line := range strings.Lines(logs) {
			if line = strings.TrimSpace(line); strings.Contains(line, "ConfigException") || strings.Contains(line, "requirement failed") {
				return fmt.Errorf("%w: %s", ErrBadConfig, line)
			} else if line != "" && !strings.HasPrefix(line, "at ") && !strings.Contains(line, " INFO ") {
				reason = line
			}
		}
		return fmt.Errorf("node %d exited with code %d: %s", n.id, state.State.ExitCode, reason)
	}
	return nil
}
