package measure

import (
	"fmt"

	"github.com/orderbench/orderbench/internal/stats"
)

// What can keep a load from going faster.
const (
	LimitBrokers   = "brokers"
	LimitGenerator = "load-generator"
)

// Saturated is the share of the machine's CPU beyond which the harness is itself in the way.
const Saturated = 0.7

// findLimit says what held back a load that ran flat out or fell short of its rate. Records wait in
// the producers' buffers only if the brokers are slower than the generator.
func (m *measurer) findLimit() {
	t, load := &m.Throughput, m.run.Load
	if load.Cores > 0 && load.End > load.Start {
		t.HarnessCPU = round(load.CPU.Seconds()/(load.End-load.Start).Seconds()/float64(load.Cores), 3)
	}
	var fills []float64
	for _, s := range m.run.Samples {
		if s.At >= m.from && s.At <= m.end {
			fills = append(fills, s.Buffered)
		}
	}
	if len(fills) == 0 || (t.Requested > 0 && t.Produced >= 0.95*t.Requested) {
		return
	}
	t.Buffered, t.LimitedBy = round(stats.Median(fills), 3), LimitBrokers
	// A paced load that was handed over on time was late only in being acknowledged.
	late := t.Requested == 0 || (m.end-load.Start).Seconds() > 1.03*float64(m.run.Planned)/t.Requested
	if late && (t.Buffered < 0.1 || t.HarnessCPU > Saturated) {
		t.LimitedBy = LimitGenerator
	}
}

// Limit says in a sentence what held the load back, if anything did.
func (t Throughput) Limit() string {
	figures := fmt.Sprintf("producers' buffers were %.0f%% full, and orderbench took %.0f%% of the machine's CPU.", 100*t.Buffered, 100*t.HarnessCPU)
	switch t.LimitedBy {
	case LimitBrokers:
		return "The brokers' acknowledgements set the pace: " + figures
	case LimitGenerator:
		return "orderbench itself set the pace, not Kafka: " + figures
	}
	return ""
}
