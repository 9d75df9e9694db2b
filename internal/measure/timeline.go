package measure

import "github.com/orderbench/orderbench/internal/history"

const (
	timelineSteps = 1000 // about the most that a timeline has, whatever the run's length
	leastStep     = history.Micros(250_000)
)

// Timeline is a run over time, in equal steps from the start of the load.
type Timeline struct {
	Step              float64   // seconds
	Produced, Applied []float64 // records a second
	Ack, EndToEnd     []float64 // the worst latency in each step, in milliseconds; 0 where there was none

	LagAt        []float64 // the time of each lag sample, in seconds
	Lag          []int64   // history.Nowhere where it could not be read
	PartitionLag [][]int64 // by sample, then partition

	start, step history.Micros
	warm        float64 // seconds until the warm-up was over
}

func newTimeline(run *history.Run) Timeline {
	end := run.Load.End
	if n := len(run.Samples); n > 0 {
		end = max(end, run.Samples[n-1].At)
	}
	step := leastStep * (1 + max(end-run.Load.Start, 0)/timelineSteps/leastStep)
	return Timeline{Step: step.Seconds(), start: run.Load.Start, step: step}
}

func (t *Timeline) slot(series *[]float64, at history.Micros) *float64 {
	i := int(min(max(at-t.start, 0)/t.step, 2*timelineSteps))
	if i >= len(*series) {
		*series = append(*series, make([]float64, i+1-len(*series))...)
	}
	return &(*series)[i]
}

func (t *Timeline) count(series *[]float64, at history.Micros, n int) {
	*t.slot(series, at) += float64(n) / t.Step
}

func (t *Timeline) worst(series *[]float64, at, latency history.Micros) {
	slot := t.slot(series, at)
	*slot = max(*slot, float64(latency)/1000)
}
