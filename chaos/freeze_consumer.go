package chaos

import (
	"context"
)

// freezeConsumer suspends a member, heartbeats and all. When it wakes it finishes the poll that it
// had, whoever owns those partitions by then.
func freezeConsumer(ctx context.Context, s *Stage, f Fault) (blow, error) {
	return s.onPod(ctx, f, func(p Pod) (string, func(), error) {
		caught, release := p.Hold(ctx, catchTime)
		thaw := p.Freeze()
		return "frozen " + moment(caught), func() {
			thaw()
			release()
		}, nil
	})
}
