package chaos

import (
	"context"
)

// refuseProduce answers single produce requests with a retriable error, while those around them succeed.
func refuseProduce(ctx context.Context, s *Stage, _ Fault) (blow, error) {
	return disturb(ctx, s.Clients.Networks(Producers), "NOT_ENOUGH_REPLICAS", func(n Network) func() { return pulse(n.RefuseProduce) })
}
