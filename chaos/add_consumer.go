package chaos

import (
	"context"
	"errors"
)

// addConsumer scales the application out by one member. With For, it scales in again.
func addConsumer(ctx context.Context, s *Stage, f Fault) (blow, error) {
	pod := s.Clients.AddPod()
	_, release, err := s.claim([]string{pod.Name()}, false)
	if err != nil {
		return blow{}, err
	}
	b := blow{target: pod.Name(), evidence: "joined the group", heal: func(ctx context.Context) error {
		if f.For > 0 {
			return pod.Stop(ctx)
		}
		release()
		return nil
	}}
	return b, eventually(ctx, func() error {
		if !pod.Joined() {
			return errors.New("the new member never joined the group")
		}
		return nil
	})
}
