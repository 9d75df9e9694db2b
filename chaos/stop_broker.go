package chaos

import (
	"context"
)

// stopBroker is a controlled shutdown: the broker hands over its partitions and exits by itself.
func stopBroker(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b, _, err := s.onBroker(ctx, f, "shut down on SIGTERM", s.Nodes.Stop, s.Nodes.Start)
	return b, err
}
