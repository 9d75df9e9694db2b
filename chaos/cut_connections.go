package chaos

import (
	"context"
	"errors"
)

// cutConnections closes the clients' connections, and refuses new ones for as long as it lasts.
func cutConnections(_ context.Context, s *Stage, f Fault) (blow, error) {
	closed := 0
	var mends []func()
	for _, n := range s.Clients.Networks(f.Target) {
		some, mend := n.Cut()
		closed, mends = closed+some, append(mends, mend)
	}
	b := blow{evidence: count(closed, "connection") + " closed", heal: undo(mends)}
	if closed == 0 {
		return b, errors.New("no connection was open")
	}
	return b, nil
}
