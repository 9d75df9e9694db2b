package chaos

import (
	"context"
	"fmt"
)

// pauseBroker suspends a broker, as a long garbage collection would. Its connections stay open.
func pauseBroker(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b, v, err := s.onBroker(ctx, f, "suspended", s.Nodes.Pause, s.Nodes.Resume)
	b.prove = s.noteFailover(b.evidence, v)
	return b, err
}

// noteFailover adds to the evidence how many of a silent broker's partitions found a new leader. None
// need have: a short silence is a fault too.
func (s *Stage) noteFailover(evidence string, v victim) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		partitions, err := s.Topic.Partitions(ctx)
		if err != nil || len(v.led) == 0 {
			return evidence, nil //nolint:nilerr // the engine's word is proof enough
		}
		return fmt.Sprintf("%s, and lost %d", evidence, max(len(v.led)-len(ledBy(v.id, partitions)), 0)), nil
	}
}
