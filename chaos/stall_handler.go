package chaos

import (
	"context"
	"errors"
)

// stallHandler blocks a member's handlers while its heartbeats go on, so it keeps its partitions.
func stallHandler(ctx context.Context, s *Stage, f Fault) (blow, error) {
	return s.onPod(ctx, f, func(p Pod) (string, func(), error) {
		caught, release := p.Hold(ctx, patience)
		if !caught {
			return "", release, errors.New("the member got no record to stall on, or does not wait for replies")
		}
		return "stalled in mid-poll", release, nil
	})
}
