package chaos

import (
	"context"
)

// isolateBroker cuts a broker off from the other nodes while clients still reach it, so it goes on
// believing that it leads.
func isolateBroker(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b, v, err := s.onBroker(ctx, f, "off the peer network", s.Nodes.Isolate, s.Nodes.Rejoin)
	b.prove = s.noteFailover(b.evidence, v)
	return b, err
}
