package chaos

import (
	"context"
)

// killBroker ends a broker with SIGKILL. The host's page cache survives, so this is a crash of the
// process, not a loss of power.
func killBroker(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b, _, err := s.onBroker(ctx, f, "ended by SIGKILL", s.Nodes.Kill, s.Nodes.Start)
	return b, err
}
