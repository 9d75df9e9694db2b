package scenario

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/orderbench/orderbench/internal/history"
)

// Shard is one of the equal parts of a run that is spread over machines. The zero value is the whole.
type Shard history.Shard

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, err1 := strconv.Atoi(strings.TrimSpace(index))
	n, err2 := strconv.Atoi(strings.TrimSpace(count))
	if err1 != nil || err2 != nil || i < 0 || i >= n || n > history.MaxShards {
		return Shard{}, fmt.Errorf("write I/N, with up to %d shards that count from 0, as in 0/3, 1/3 and 2/3", history.MaxShards)
	}
	return Shard{Index: i, Count: n}, nil
}

// Parts is how many shards there are, counting a whole run as one.
func (s Shard) Parts() int { return max(s.Count, 1) }

// Of is the shard's part of so many records.
func (s Shard) Of(records int64) int64 {
	return (records + int64(s.Parts()-1-s.Index)) / int64(s.Parts())
}

func (l *loader) validateShard() {
	shard, w := l.Input.Shard, l.Workload
	l.Scenario.Shard = shard
	switch planned := l.Planned(); {
	case shard.Count == 0:
	case !l.Input.External:
		l.problems = append(l.problems, Problem{Origin: Origin{Source: "--shard"}, Cause: "shards share a cluster; give it with --cluster external --brokers"})
	case shard.Count*w.Producers > w.Entities:
		l.conflict("workload.entities", "%d shards of %d producers need as many entities, since an entity has one writer", shard.Count, w.Producers)
	case planned > 0 && planned < int64(shard.Count):
		l.conflict("records workload.rate duration", "%d records are too few for %d shards", planned, shard.Count)
	}
}
