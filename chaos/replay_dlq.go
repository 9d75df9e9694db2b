package chaos

import (
	"context"
	"errors"
)

// replayDeadLetters sends dead letters back to the main topic, behind the events that followed them.
func replayDeadLetters(ctx context.Context, s *Stage, f Fault) (blow, error) {
	replayed := s.Topic.Replay(f.Rate, f.Keys)
	b := blow{target: "dead letters", lasts: true, prove: func(context.Context) (string, error) {
		return count(replayed(), "record") + " replayed under load", nil
	}}
	return b, eventually(ctx, func() error {
		if replayed() == 0 {
			return errors.New("the dead-letter topic was empty")
		}
		return nil
	})
}
