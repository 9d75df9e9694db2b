package measure

import (
	"math"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/orderbench/orderbench/internal/history"
)

// Latencies run from the time a record was due, so a stall is never hidden.
type Latencies struct {
	Ack      Latency `json:"ack"`
	EndToEnd Latency `json:"end_to_end"` // of live records
	Replayed Latency `json:"replayed"`   // end to end, of those that came by the dead-letter topic
}

// Latency is a distribution in milliseconds, to three significant figures. Without records it is all 0.
type Latency struct {
	Records int64   `json:"records"`
	P50     float64 `json:"p50"`
	P95     float64 `json:"p95"`
	P99     float64 `json:"p99"`
	P999    float64 `json:"p999"`
	Max     float64 `json:"max"`

	all *hdr.Histogram
}

const longestLatency = history.Micros(30 * 24 * time.Hour / time.Microsecond)

// histogram gathers equal neighbours before it records them, as most are at high rates.
type histogram struct {
	hdr          *hdr.Histogram
	value, worst history.Micros
	repeats      int64
}

func (h *histogram) add(v history.Micros) {
	if v != h.value {
		h.flush()
		h.value = v
	}
	h.repeats++
}

func (h *histogram) flush() {
	if h.hdr == nil {
		h.hdr = hdr.New(1, int64(longestLatency), 3)
	}
	if h.repeats > 0 {
		h.worst = max(h.worst, h.value)
		_ = h.hdr.RecordValues(int64(min(max(h.value, 0), longestLatency)), h.repeats) // it is within range
		h.repeats = 0
	}
}

func (h *histogram) merge(l Latency) {
	h.flush()
	h.hdr.Merge(l.all)
	h.worst = max(h.worst, history.Micros(math.Round(l.Max*1000)))
}

func (h *histogram) summary() Latency {
	h.flush()
	at := func(percentile float64) float64 {
		return float64(min(h.hdr.ValueAtPercentile(percentile), int64(h.worst))) / 1000
	}
	return Latency{h.hdr.TotalCount(), at(50), at(95), at(99), at(99.9), float64(h.worst) / 1000, h.hdr}
}
