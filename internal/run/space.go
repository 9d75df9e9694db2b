package run

import (
	"fmt"
	"math"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/scenario"
)

// historyBytes is the most that the history takes for one record, at rates so low that nothing is batched.
const historyBytes = 64

// logRoom is the room for the log, which on an external cluster is the scenario's to say.
func logRoom(s *scenario.Scenario, own cluster.Room) cluster.Room {
	if s.External {
		size := int64(s.Workload.Size)
		return cluster.Room{Bytes: uint64(s.Shard.Of(int64(s.Limits.Bytes)/size) * size), Of: "room that --max-bytes allows"}
	}
	return own
}

// Fit is the most records that there is room for, and an error if the scenario plans more. The log is
// taken to be uncompressed, and to share a disk with the history.
func Fit(s *scenario.Scenario, log cluster.Room, dir string) (records int64, err error) {
	const framing = 12
	each := uint64(s.Workload.Size + s.Workload.KeySize() + framing)
	if log = logRoom(s, log); log.Replicated {
		each *= uint64(s.Topic.Replication)
	}
	if each += historyBytes; s.External {
		each = uint64(s.Workload.Size)
	}
	own, err := cluster.DiskRoom(dir)
	if err != nil {
		return 0, err
	}
	records = math.MaxUint32
	for _, need := range []struct {
		each uint64
		room cluster.Room
	}{{each, log}, {historyBytes, own}} {
		records = min(records, int64(need.room.Bytes/need.each))
		if planned := max(s.Shard.Of(s.Planned()), 1); planned > records {
			const gb = 1e9
			return 0, fmt.Errorf("the run would write about %.1f GB, and there is %.1f GB of %s; lower the rate, duration or size",
				float64(planned)*float64(need.each)/gb, float64(need.room.Bytes)/gb, need.room.Of)
		}
	}
	return records, nil
}
