package chaos

import (
	"context"
	"errors"
	"fmt"
)

// rollingRestart stops and starts each broker in turn, waiting between them until every replica is
// back in sync, as a careful operator would.
func rollingRestart(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b := blow{target: "all brokers", evidence: count(len(s.Brokers), "broker") + " restarted in turn"}
	for done, id := range s.Brokers {
		if err := errors.Join(s.Topic.AwaitHealthy(ctx), ctx.Err()); err != nil {
			return b, fmt.Errorf("only %d of %d brokers had restarted when the load ended; raise duration", done, len(s.Brokers))
		}
		f.Target = fmt.Sprint(id)
		one, err := stopBroker(ctx, s, f)
		if one.heal != nil {
			healing, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
			err = errors.Join(err, one.heal(healing))
			cancel()
		}
		if err != nil {
			return b, err
		}
	}
	return b, nil
}
