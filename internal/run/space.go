package run

import (
	"fmt"
	"math"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/scenario"
)

// historyBytes is the most that the history takes for one record, at rates so low that nothing is batched.
const historyBytes = 64

// Fit is the most records that there is room for, and an error if the scenario plans more. The log is
// taken to be uncompressed, and to share a disk with the history.
func Fit(s *scenario.Scenario, log cluster.Room, dir string) (records int64, err error) {
	const framing = 12
	each := uint64(s.Workload.Size + s.Workload.KeySize() + framing)
	if log.Replicated {
		each *= uint64(s.Topic.Replication)
	}
	own, err := cluster.DiskRoom(dir)
	if err != nil {
		return 0, err
	}
	records = math.MaxUint32
	for _, need := range []struct {
		each uint64
		room cluster.Room
	}{{each + historyBytes, log}, {historyBytes, own}} {
		records = min(records, int64(need.room.Bytes/need.each))
		if planned := max(s.Planned(), 1); planned > records {
			const gb = 1e9
			return 0, fmt.Errorf("the run would write about %.1f GB, and there is %.1f GB of %s; lower the rate, duration or size",
				float64(planned)*float64(need.each)/gb, float64(need.room.Bytes)/gb, need.room.Of)
		}
	}
	return records, nil
}
