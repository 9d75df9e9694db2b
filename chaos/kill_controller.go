package chaos

import (
	"context"
	"fmt"
)

// killController ends the active controller with SIGKILL. Unless there are three or more, nothing
// can elect a leader or fence a broker until it is back.
func killController(ctx context.Context, s *Stage, _ Fault) (blow, error) {
	var id int32
	var b blow
	var release func()
	if err := eventually(ctx, func() (err error) {
		if id, err = s.Topic.ActiveController(ctx); err == nil {
			b.target, release, err = s.claim([]string{fmt.Sprintf("controller %d", id)}, false)
		}
		return err
	}); err != nil {
		return blow{}, err
	}
	b.evidence = "ended by SIGKILL; it led the quorum"
	b.heal = func(ctx context.Context) error {
		defer release()
		return s.Nodes.Start(ctx, id)
	}
	steady, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	return b, s.Nodes.Kill(steady, id)
}
