package measure

import (
	"fmt"
	"slices"
	"testing"

	"github.com/orderbench/orderbench/internal/history"
)

const tick = second / 4

// model is ten seconds of two consumers with a partition each, in ticks. Each gets 100 records a
// tick and can handle 200, unless change says otherwise.
type model struct {
	arrive, capacity [2]int64
	failing, waiting float64 // shares of busy time
	stuck, unowned   bool    // partition 0's consumer
	spare            bool    // there is a third consumer
}

func simulate(change func(at float64, m *model)) *history.Run {
	run := &history.Run{Header: history.Header{Partitions: 2, Entities: 1}, Load: history.Load{Start: second, End: 11 * second}}
	run.Leases = map[uint32]history.Lease{1: {ID: 1, Member: "a"}, 2: {ID: 2, Partition: 1, Member: "b"}}
	end, handled := make([]int64, 2), make([]int64, 2)
	use := []history.ConsumerUse{{Name: "a"}, {Name: "b"}}
	for at := second + tick; at <= run.Load.End; at += tick {
		m := model{arrive: [2]int64{100, 100}, capacity: [2]int64{200, 200}}
		change((at - second).Seconds(), &m)
		if l := run.Leases[1]; m.unowned && l.To == 0 {
			l.To = at - tick
			run.Leases[1] = l
		} else if !m.unowned && l.To > 0 && len(run.Leases) == 2 {
			run.Leases[3] = history.Lease{ID: 3, Member: "a", From: at - tick}
		}
		for p := range end {
			end[p] += m.arrive[p]
			done := min(end[p]-handled[p], m.capacity[p])
			busy := tick * history.Micros(done) / history.Micros(m.capacity[p])
			if p == 0 && m.stuck {
				done, busy = 0, tick
			} else if p == 0 && m.unowned {
				done, busy = 0, 0
			}
			handled[p] += done
			use[p].Done, use[p].Busy = use[p].Done+done, use[p].Busy+busy
			use[p].Failing += history.Micros(m.failing * float64(busy))
			use[p].Waiting += history.Micros(m.waiting * float64(busy))
		}
		s := history.Sample{At: at, End: slices.Clone(end), Committed: slices.Clone(handled), Handled: slices.Clone(handled), Consumers: slices.Clone(use)}
		if m.spare {
			s.Consumers = append(s.Consumers, history.ConsumerUse{Name: "c"})
		}
		run.Samples = append(run.Samples, s)
	}
	return run
}

func sends(batches ...history.Batch) history.Memory {
	return history.Memory{history.Sends: append([]history.Batch{acked(0, second, second)}, batches...)}
}

func acked(partition int32, due, at history.Micros) history.Batch {
	return history.Batch{Head: history.Head{Outcome: history.Acked, Partition: partition, At: at}, Records: []history.Record{{Seq: 1, Due: due}}}
}

func TestLagIsPutDownToWhatWasObserved(t *testing.T) {
	for want, change := range map[string]func(float64, *model){
		"[healthy] flat false":           func(float64, *model) {},
		"[slow-consumer] rising false":   func(_ float64, m *model) { m.capacity = [2]int64{60, 60} },
		"[hot-partition] rising false":   func(_ float64, m *model) { m.arrive = [2]int64{330, 20} },
		"[failing-handler] rising false": func(_ float64, m *model) { m.capacity, m.failing = [2]int64{60, 60}, 0.7 },
		"[slow-dependency] rising false": func(_ float64, m *model) { m.capacity, m.waiting = [2]int64{60, 60}, 0.7 },
		"[stuck-consumer] rising false":  func(at float64, m *model) { m.stuck = at > 4 },
		"[rebalancing] flat false":       func(at float64, m *model) { m.unowned = at > 1 && at < 3.5 },
		"[idle-consumers] flat false":    func(_ float64, m *model) { m.spare = true },
		"[burst] falling false": func(at float64, m *model) {
			if at > 2 && at <= 3 {
				m.arrive = [2]int64{900, 900}
			}
		},
		"[slow-consumer stuck-consumer] rising false": func(at float64, m *model) { m.capacity, m.stuck = [2]int64{40, 40}, at > 8 },
	} {
		lag := Measure(simulate(change), sends()).Lag
		if got := fmt.Sprint(lag.Causes, " ", lag.Trend, " ", lag.MoreConsumers.Help); got != want || !lag.BrokersHealthy {
			t.Errorf("got %s, want %s: %+v", got, want, lag)
		}
	}
	stalled := Measure(simulate(func(float64, *model) {}), sends(acked(1, 3*second, 9*second))).Lag
	if stalled.Causes[0] != BrokerUnavailable || stalled.BrokersHealthy {
		t.Errorf("%+v", stalled)
	}
}

func TestAFailedSampleIsMissingAndMarkersAreNotLag(t *testing.T) {
	run := simulate(func(float64, *model) {})
	run.Samples = []history.Sample{
		{At: 2 * second, End: []int64{8, 0}, Committed: []int64{2, 0}, Handled: []int64{2, 0}},
		{At: 3 * second, End: []int64{-1, 0}, Committed: []int64{-1, -1}, Handled: []int64{5, 0}},
	}
	run.Ending = history.Ending{Audited: true, Partitions: []history.Bounds{{End: 8, Committed: 7}, {}}}
	h := sends()
	for _, offset := range []int64{0, 4} { // three records and a marker, twice
		h[history.Log] = append(h[history.Log], history.Batch{Head: history.Head{Outcome: history.Stored, Offset: offset}, Records: make([]history.Record, 3)})
	}
	r := Measure(run, h)
	if r.Lag.Peak != 4 || r.Lag.Final != 0 || r.Lag.Missing != 1 || !slices.Equal(r.Timeline.Lag, []int64{4, history.Nowhere}) {
		t.Errorf("%+v %v", r.Lag, r.Timeline.Lag)
	}
}

func TestLatencyRunsFromTheDueTimeAndFaultsNeedTraffic(t *testing.T) {
	run := simulate(func(float64, *model) {})
	run.Faults = []history.Fault{
		{Start: 4 * second, Struck: 5 * second, End: 6 * second, Proven: true, Partitions: []int32{1}},
		{Start: 4 * second, Struck: 5 * second, End: 6 * second, Proven: true, Partitions: []int32{0}},
	}
	warm := acked(0, second, 30*second)
	warm.Flags = history.Warmup
	h := sends(warm, acked(1, 5*second+1, 8*second))
	first := acked(1, 5*second+1, 9*second+1)
	first.Outcome = history.Applied
	again := first
	again.At = 20 * second
	h[history.Deliveries] = []history.Batch{first, again}

	r := Measure(run, h)
	if r.Latency.Ack.Records != 2 || r.Latency.Ack.Max != 2999.999 || r.Latency.EndToEnd.Records != 1 || r.Latency.EndToEnd.P99 != 4000 {
		t.Errorf("%+v", r.Latency)
	}
	if !r.Faults[0].TookEffect || r.Faults[0].Recovery != 5 || r.Faults[1].TookEffect {
		t.Errorf("%+v", r.Faults)
	}
}
