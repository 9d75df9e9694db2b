package chaos

import (
	"context"
)

// restartConsumer is a deployment: the member finishes its poll, commits, leaves, and comes back.
func restartConsumer(ctx context.Context, s *Stage, f Fault) (blow, error) {
	return s.onPod(ctx, f, func(p Pod) (string, func(), error) {
		return "committed and closed", p.Start, p.Stop(ctx)
	})
}
