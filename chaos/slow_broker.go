package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// slowBroker starves a broker of CPU.
func slowBroker(ctx context.Context, s *Stage, f Fault) (blow, error) {
	var before time.Duration
	b, v, err := s.onBroker(ctx, f, "short of CPU", func(ctx context.Context, id int32) (err error) {
		if before, err = s.Nodes.Throttled(ctx, id); err != nil {
			return err
		}
		return s.Nodes.LimitCPU(ctx, id, f.CPU)
	}, func(ctx context.Context, id int32) error { return s.Nodes.LimitCPU(ctx, id, 0) })
	b.prove = func(ctx context.Context) (string, error) {
		after, err := s.Nodes.Throttled(ctx, v.id)
		if err == nil && after <= before {
			err = errors.New("the broker never needed more CPU than it was left")
		}
		return fmt.Sprintf("kept waiting for CPU for %.1f s", (after - before).Seconds()), err
	}
	return b, err
}
