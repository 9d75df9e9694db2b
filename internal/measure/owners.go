package measure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// Rebalance is one span in which partitions were between owners.
type Rebalance struct {
	At         float64 `json:"at_s"`
	Stopped    float64 `json:"stopped_s"` // the longest that one of them had no owner
	Partitions []int32 `json:"partitions"`
}

// gap is a span in which a partition had no owner. One taken from a frozen owner has no length.
type gap struct {
	partition int32
	from, to  history.Micros
}

// ownership is who held each partition, and when.
type ownership struct {
	run    *history.Run
	leases map[int32][]history.Lease // in order of beginning
	gaps   map[int32][]gap           // from the start of the load
}

func newOwnership(run *history.Run) *ownership {
	o := &ownership{run: run, leases: map[int32][]history.Lease{}, gaps: map[int32][]gap{}}
	for _, id := range slices.Sorted(maps.Keys(run.Leases)) {
		l := run.Leases[id]
		if earlier := o.leases[l.Partition]; len(earlier) > 0 && l.From > run.Load.Start {
			g := gap{l.Partition, earlier[len(earlier)-1].To, l.From}
			if g.from == 0 || g.from > g.to {
				g.from = g.to
			}
			o.gaps[l.Partition] = append(o.gaps[l.Partition], g)
		}
		o.leases[l.Partition] = append(o.leases[l.Partition], l)
	}
	return o
}

// latest is the last lease of a partition to have begun by t.
func (o *ownership) latest(partition int32, t history.Micros) (history.Lease, bool) {
	leases := o.leases[partition]
	i, _ := slices.BinarySearchFunc(leases, t+1, func(l history.Lease, t history.Micros) int { return cmp.Compare(l.From, t) })
	if i == 0 {
		return history.Lease{}, false
	}
	return leases[i-1], true
}

func (o *ownership) lastOwner(partition int32, t history.Micros) string {
	l, _ := o.latest(partition, t)
	return l.Member
}

// steady is the consumer that held a partition from one time to another, if one did.
func (o *ownership) steady(partition int32, from, to history.Micros) (string, bool) {
	l, ok := o.latest(partition, to)
	return l.Member, ok && l.From <= from && (l.To == 0 || l.To >= to)
}

// rebalances groups gaps that overlap in time, or nearly.
func (o *ownership) rebalances() []Rebalance {
	const together = 500_000
	all := slices.Concat(slices.Collect(maps.Values(o.gaps))...)
	slices.SortFunc(all, func(a, b gap) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.partition, b.partition)) })
	rebalances := []Rebalance{}
	var end history.Micros
	for i, g := range all {
		if i == 0 || g.from > end+together {
			rebalances = append(rebalances, Rebalance{At: since(o.run, g.from)})
		}
		r := &rebalances[len(rebalances)-1]
		end, r.Stopped = max(end, g.to), max(r.Stopped, round((g.to-g.from).Seconds(), 3))
		if at, found := slices.BinarySearch(r.Partitions, g.partition); !found {
			r.Partitions = slices.Insert(r.Partitions, at, g.partition)
		}
	}
	return rebalances
}
