package chaos

import (
	"context"
	"time"
)

// catchTime is how long a crash or a freeze waits for the worst moment: a record in hand.
const catchTime = time.Second

// crashConsumer ends a member with no commit and no leave, so the group waits out its session.
func crashConsumer(ctx context.Context, s *Stage, f Fault) (blow, error) {
	return s.onPod(ctx, f, func(p Pod) (string, func(), error) {
		caught, release := p.Hold(ctx, catchTime)
		p.Crash()
		release()
		return "crashed " + moment(caught), p.Start, nil
	})
}

func moment(caught bool) string {
	if caught {
		return "in mid-poll"
	}
	return "with no record known to be in hand"
}
