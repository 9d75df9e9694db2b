// Package measure turns a history into figures: throughput, latency, lag and why it rose, and how
// long each fault took to get over. Like check, it is a pure function of the history.
package measure

import (
	"math"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// Result is the figures of one run.
type Result struct {
	Throughput Throughput
	Latency    Latencies
	Lag        Lag
	Partitions []Partition
	Members    []Member
	Brokers    []Broker
	Rebalances []Rebalance
	Faults     []Fault
	HotKeys    []HotKey
	Timeline   Timeline
}

// Throughput is in records a second, after the warm-up. A figure that was not measured is 0.
type Throughput struct {
	Requested float64 `json:"requested_per_s"` // 0 at rate max
	Produced  float64 `json:"produced_per_s"`
	Applied   float64 `json:"applied_per_s"`
	MiB       float64 `json:"produced_mib_per_s"` // of values

	HarnessCPU float64 `json:"harness_cpu_share"`        // of the whole machine, during the load
	LimitedBy  string  `json:"limited_by,omitempty"`     // at rate max, or if the load fell short
	Buffered   float64 `json:"buffered_share,omitempty"` // how full the producers' buffers were, if it was limited
}

// Partition is one partition's figures.
type Partition struct {
	Shard     *int    `json:"shard,omitempty"` // in a merged result
	Partition int32   `json:"partition"`
	Records   int64   `json:"records"`
	Share     float64 `json:"share"`
	Owner     string  `json:"owner"` // when the load ended
	PeakLag   int64   `json:"peak_lag"`
	FinalLag  int64   `json:"final_lag"`
}

type measurer struct {
	run *history.Run
	Result
	from history.Micros // the due time of the first record after the warm-up
	end  history.Micros // of the load

	ack, endToEnd, replayed histogram
	produced, applied       flow
	faults                  *faultWatch
	stalls                  *stallWatch
	log                     *logShape
	seen                    idset.Dense
}

// flow counts records, and notes when the last of them passed.
type flow struct {
	records int64
	last    history.Micros
}

func (f *flow) add(n int, at history.Micros) { f.records, f.last = f.records+int64(n), max(f.last, at) }

// Measure reads a history. It makes do with what is intact; check is what reports damage.
func Measure(run *history.Run, src history.Source) *Result {
	m := &measurer{
		run: run, from: math.MaxInt64, end: run.Load.End, faults: newFaultWatch(run), stalls: newStallWatch(),
		log: newLogShape(run), seen: idset.NewDense(run.Entities),
	}
	if n := len(run.Samples); m.end == 0 && n > 0 { // the run was killed under load
		m.end = run.Samples[n-1].At
	}
	m.Timeline = newTimeline(run)
	_ = src.Each(history.Sends, m.sent)
	m.log.whole = src.Each(history.Log, m.log.add) == nil && run.Ending.Audited
	_ = src.Each(history.Deliveries, m.delivered)

	m.Throughput = Throughput{Requested: run.Rate, Produced: m.rate(m.produced), Applied: m.rate(m.applied)}
	m.Throughput.MiB = round(m.Throughput.Produced*float64(run.Size)/(1<<20), 2)
	m.Latency = Latencies{Ack: m.ack.summary(), EndToEnd: m.endToEnd.summary(), Replayed: m.replayed.summary()}
	m.Faults, m.HotKeys = m.faults.results(), m.log.hotKeys()
	m.Timeline.warm = since(run, m.from)
	m.findLimit()
	m.measureLag()
	result := m.Result
	return &result
}

// rate spreads a flow over the measured part of the load, or for as much longer as it took.
func (m *measurer) rate(f flow) float64 {
	if f.records == 0 {
		return 0
	}
	return round(float64(f.records)/max(max(f.last, m.end)-m.from, 1).Seconds(), 1)
}

func (m *measurer) sent(b *history.Batch) {
	m.faults.sent(b)
	n := len(b.Records)
	// With acks=0, a send that left the client is all that can be known.
	taken := b.Outcome == history.Acked || (b.Outcome == history.Unknown && m.run.Settings["producer.acks"] == "0")
	if taken {
		m.Timeline.count(&m.Timeline.Produced, b.At, n)
	}
	if b.Flags&history.Warmup != 0 {
		m.stalls.passOver(b)
		return
	}
	m.stalls.sent(b)
	m.from = min(m.from, b.Records[0].Due)
	if taken {
		m.produced.add(n, b.At)
	}
	if b.Outcome == history.Acked {
		m.Timeline.worst(&m.Timeline.Ack, b.At, b.At-b.Records[0].Due)
		for _, r := range b.Records {
			m.ack.add(b.At - r.Due)
		}
	}
}

// delivered measures the first application of each record; a repeat was not late.
func (m *measurer) delivered(b *history.Batch) {
	if b.Outcome != history.Applied && b.Outcome != history.TurnedAway {
		return
	}
	m.faults.handled(b)
	into, replay := &m.endToEnd, b.Flags&history.Replay != 0
	if replay {
		into = &m.replayed
	} else if b.Outcome != history.Applied {
		return
	}
	first, worst := 0, history.Micros(0)
	for _, r := range b.Records {
		if int(r.Entity) < m.run.Entities && m.seen.Add(r) {
			if first++; b.Flags&history.Warmup == 0 {
				into.add(b.At - r.Due)
				worst = max(worst, b.At-r.Due)
			}
		}
	}
	if first == 0 || b.Outcome != history.Applied {
		return
	}
	m.Timeline.count(&m.Timeline.Applied, b.At, first)
	if b.Flags&history.Warmup == 0 {
		m.applied.add(first, b.At)
		if !replay {
			m.Timeline.worst(&m.Timeline.EndToEnd, b.At, worst)
		}
	}
}

// since is a time in seconds from the start of the load, as reports give it.
func since(run *history.Run, t history.Micros) float64 {
	return round((t - run.Load.Start).Seconds(), 3)
}

func round(v float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(v*scale) / scale
}
