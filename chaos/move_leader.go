package chaos

import (
	"context"
)

// moveLeader hands all of a broker's partitions to other replicas, with every broker healthy.
func moveLeader(ctx context.Context, s *Stage, f Fault) (blow, error) {
	v, err := s.claimBroker(ctx, f.Target)
	if err != nil {
		return blow{}, err
	}
	defer v.release()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	moved, err := s.Topic.MoveLeaders(ctx, v.id)
	return blow{target: brokerName(v.id), partitions: moved, evidence: count(len(moved), "partition") + " changed leader"}, err
}
