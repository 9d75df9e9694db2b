package chaos

import (
	"context"
	"errors"
)

// delay holds every reply until By after its request.
func delay(ctx context.Context, s *Stage, f Fault) (blow, error) {
	networks := s.Clients.Networks(f.Target)
	return disturb(ctx, networks, "late", func(n Network) func() { return n.Delay(f.By) })
}

// disturb starts a fault on each network, and waits until it has hit a request.
func disturb(ctx context.Context, networks []Network, how string, start func(Network) (stop func())) (blow, error) {
	hits := func() (total int64) {
		for _, n := range networks {
			total += n.Disturbed()
		}
		return total
	}
	before := hits()
	var stops []func()
	for _, n := range networks {
		stops = append(stops, start(n))
	}
	b := blow{
		heal: undo(stops),
		prove: func(context.Context) (string, error) {
			return count(hits()-before, "request") + " answered " + how, nil
		},
	}
	return b, eventually(ctx, func() error {
		if hits() == before {
			return errors.New("no request that expects a reply was sent while it was in force")
		}
		return nil
	})
}

func undo(steps []func()) func(context.Context) error {
	return func(context.Context) error {
		for _, step := range steps {
			step()
		}
		return nil
	}
}
