package testcontainers

import (
	"context"
	"encoding/json"
	"time"

	"github.com/docker/docker/api/types/container"
)

// Usage is what a node has used since it last started.
type Usage struct {
	CPU, Throttled time.Duration
	NetworkBytes   uint64 // sent and received
}

// Usage reads a node's counters.
func (c *Cluster) Usage(ctx context.Context, id int32) (Usage, error) {
	reply, err := c.engine.docker.ContainerStatsOneShot(ctx, c.node(id).name)
	if err != nil {
		return Usage{}, err
	}
	defer reply.Body.Close()
	var stats container.StatsResponse
	if err := json.NewDecoder(reply.Body).Decode(&stats); err != nil {
		return Usage{}, err
	}
	u := Usage{
		CPU: time.Duration(stats.CPUStats.CPUUsage.TotalUsage), Throttled: time.Duration(stats.CPUStats.ThrottlingData.ThrottledTime),
	}
	for _, n := range stats.Networks {
		u.NetworkBytes += n.RxBytes + n.TxBytes
	}
	return u, nil
}

// Ping fails if the engine does not answer.
func (c *Cluster) Ping(ctx context.Context) error {
	_, err := c.engine.docker.Ping(ctx)
	return err
}

// Throttled is how long a node has been kept waiting by LimitCPU.
func (c *Cluster) Throttled(ctx context.Context, id int32) (time.Duration, error) {
	u, err := c.Usage(ctx, id)
	return u.Throttled, err
}
