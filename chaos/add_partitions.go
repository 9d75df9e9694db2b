package chaos

import (
	"cmp"
	"context"
	"fmt"
)

// addPartitions grows the topic, which moves keys to other partitions while their earlier records
// may still wait in the old ones. With Drain, those are handled first.
func addPartitions(ctx context.Context, s *Stage, f Fault) (blow, error) {
	b := blow{target: "topic"}
	before, err := s.Topic.Partitions(ctx)
	if err != nil {
		return b, err
	}
	total := len(before) + cmp.Or(f.Count, len(before))
	b.evidence = fmt.Sprintf("from %d to %d partitions", len(before), total)
	if f.Drain {
		resume, err := s.Topic.Quiesce(ctx)
		defer resume()
		if err != nil {
			return b, fmt.Errorf("consumers had not caught up when the load ended: %w", err)
		}
		b.evidence += ", after a drain"
	}
	return b, s.Topic.Grow(ctx, total)
}
