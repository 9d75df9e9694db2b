package measure

import (
	"cmp"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// Fault is what one occurrence of a fault did. Times are seconds from the start of the load.
type Fault struct {
	Do         string  `json:"do"`
	Target     string  `json:"target"`
	Synthetic  bool    `json:"synthetic"`
	At         float64 `json:"at_s"`
	Until      float64 `json:"until_s"`
	TookEffect bool    `json:"took_effect"` // it was proven, and there was traffic while it lasted
	Evidence   string  `json:"evidence"`
	// Recovery runs from the start of the fault until the slowest partition had handled a record that
	// fell due after the fault struck. Recovered is false if no such record was ever handled.
	Recovery  float64 `json:"recovery_s"`
	Recovered bool    `json:"recovered"`
}

// trafficMargin widens a fault's span, since some are over in an instant.
const trafficMargin = history.Micros(500_000)

type watchedFault struct {
	history.Fault
	traffic  bool
	recovery history.Micros // 0 until some partition has recovered
}

type faultWatch struct {
	run      *history.Run
	byStruck []*watchedFault
	unproven []*watchedFault // those with no traffic seen yet, by start
	next     map[int32]int   // by partition, the first of byStruck that it has not recovered from
}

func newFaultWatch(run *history.Run) *faultWatch {
	w := &faultWatch{run: run, next: map[int32]int{}}
	for _, f := range run.Faults {
		w.byStruck = append(w.byStruck, &watchedFault{Fault: f})
	}
	slices.SortStableFunc(w.byStruck, func(a, b *watchedFault) int { return cmp.Compare(a.Struck, b.Struck) })
	w.unproven = w.byStart()
	return w
}

func (w *faultWatch) byStart() []*watchedFault {
	return slices.SortedStableFunc(slices.Values(w.byStruck), func(a, b *watchedFault) int { return cmp.Compare(a.Start, b.Start) })
}

// sent notes traffic: sends attempted, acknowledged or not, to what a fault aimed at.
func (w *faultWatch) sent(b *history.Batch) {
	last := b.Records[len(b.Records)-1].Due
	for i := 0; i < len(w.unproven) && w.unproven[i].Start-trafficMargin <= last; i++ {
		f := w.unproven[i]
		aimedAt := len(f.Partitions) == 0 || b.Partition < 0 || slices.Contains(f.Partitions, b.Partition)
		if aimedAt && b.Records[0].Due <= f.End+trafficMargin && slices.ContainsFunc(b.Records, func(r history.Record) bool {
			return r.Due >= f.Start-trafficMargin && r.Due <= f.End+trafficMargin
		}) {
			f.traffic = true
			w.unproven = slices.Delete(w.unproven, i, i+1)
			i--
		}
	}
}

func (w *faultWatch) handled(b *history.Batch) {
	i := w.next[b.Partition]
	if i == len(w.byStruck) || b.Flags&history.Replay != 0 {
		return
	}
	for _, r := range b.Records {
		for ; i < len(w.byStruck) && r.Due > w.byStruck[i].Struck; i++ {
			// The wait for a record to fall due is not the fault's doing.
			f := w.byStruck[i]
			f.recovery = max(f.recovery, f.Struck-f.Start+b.At-r.Due, 1)
		}
	}
	w.next[b.Partition] = i
}

func (w *faultWatch) results() []Fault {
	results := []Fault{}
	for _, f := range w.byStart() {
		out := Fault{
			Do: f.Do, Target: f.Target, Synthetic: f.Synthetic, At: since(w.run, f.Start), Until: since(w.run, f.End),
			TookEffect: f.Proven && f.traffic, Evidence: f.Evidence,
		}
		if f.Proven && !f.traffic {
			out.Evidence += ", but nothing was sent there while it lasted"
		}
		if out.TookEffect {
			out.Recovery, out.Recovered = round(f.recovery.Seconds(), 3), f.recovery > 0
		}
		results = append(results, out)
	}
	return results
}
