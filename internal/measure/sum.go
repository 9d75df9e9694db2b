package measure

import (
	"cmp"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// Part is the figures of one shard, or of several together.
type Part struct {
	Throughput Throughput
	Latency    Latencies
	Lag        Lag
	Timeline   Timeline
}

// Sum adds shards' figures. Their timelines are laid side by side from the start of each load, which is
// what their faults are timed from. The diagnosis is that of the shard that lagged most.
func Sum(parts []Part) Part {
	worst := slices.MaxFunc(parts, func(a, b Part) int { return cmp.Compare(a.Lag.Peak, b.Lag.Peak) })
	sum := Part{Lag: worst.Lag, Timeline: Timeline{Step: worst.Timeline.Step, LagAt: worst.Timeline.LagAt, Lag: make([]int64, len(worst.Timeline.Lag))}}
	t, lag, line := &sum.Throughput, &sum.Lag, &sum.Timeline
	lag.AtLoadEnd, lag.Final, lag.Slope, lag.Samples, lag.Missing = 0, 0, 0, 0, 0
	var ack, endToEnd, replayed histogram
	for _, p := range parts {
		t.Requested, t.Produced = round(t.Requested+p.Throughput.Requested, 3), round(t.Produced+p.Throughput.Produced, 1)
		t.Applied, t.MiB = round(t.Applied+p.Throughput.Applied, 1), round(t.MiB+p.Throughput.MiB, 2)
		if t.HarnessCPU = max(t.HarnessCPU, p.Throughput.HarnessCPU); t.LimitedBy != LimitGenerator && p.Throughput.LimitedBy != "" {
			t.LimitedBy, t.Buffered = p.Throughput.LimitedBy, p.Throughput.Buffered
		}
		ack.merge(p.Latency.Ack)
		endToEnd.merge(p.Latency.EndToEnd)
		replayed.merge(p.Latency.Replayed)

		lag.AtLoadEnd, lag.Final, lag.Slope = lag.AtLoadEnd+p.Lag.AtLoadEnd, lag.Final+p.Lag.Final, round(lag.Slope+p.Lag.Slope, 1)
		lag.Samples, lag.Missing = lag.Samples+p.Lag.Samples, lag.Missing+p.Lag.Missing
		lag.PeakSeconds, lag.BrokersHealthy = max(lag.PeakSeconds, p.Lag.PeakSeconds), lag.BrokersHealthy && p.Lag.BrokersHealthy
		line.lay(p.Timeline)
	}
	for i, at := range line.LagAt {
		if at >= worst.Timeline.warm {
			lag.Peak = max(lag.Peak, line.Lag[i])
		}
	}
	lag.Peak = max(lag.Peak, lag.Final)
	sum.Latency = Latencies{ack.summary(), endToEnd.summary(), replayed.summary()}
	return sum
}

// lay adds another timeline to t, whose steps and samples it keeps.
func (t *Timeline) lay(other Timeline) {
	t.step = history.Micros(t.Step * 1e6)
	for _, s := range []struct {
		into  *[]float64
		from  []float64
		worst bool
	}{{&t.Produced, other.Produced, false}, {&t.Applied, other.Applied, false}, {&t.Ack, other.Ack, true}, {&t.EndToEnd, other.EndToEnd, true}} {
		for i, v := range s.from {
			if slot := t.slot(s.into, history.Micros(i)*other.step); s.worst {
				*slot = max(*slot, v)
			} else {
				*slot += v * other.Step / t.Step
			}
		}
	}
	for i, at := range t.LagAt {
		if j, _ := slices.BinarySearch(other.LagAt, at-other.Step/2); j < len(other.Lag) {
			t.Lag[i] += max(other.Lag[j], 0)
		}
	}
}
