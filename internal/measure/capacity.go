package measure

import (
	"fmt"
	"math"
	"slices"
)

// capacity sets what one consumer could do against what arrived, while consumers were overloaded.
// Rates are in records a second.
type capacity struct {
	consumer   float64 // 0 if none was ever overloaded
	arriving   float64
	partitions []float64
	hottest    int
	owners     int
}

// hot reports whether one partition, well above the rest, nearly fills a consumer by itself.
func (c capacity) hot() bool {
	top := c.partitions[c.hottest]
	return c.consumer > 0 && top >= 0.8*c.consumer && top >= 1.5*c.arriving/float64(len(c.partitions))
}

// splitOverload divides plain overload between too little capacity in all, and load lying unevenly.
func (d *diagnoser) splitOverload() {
	c := &d.limits
	c.partitions = make([]float64, max(len(d.s.end), 1))
	done, length := d.during(SlowConsumer)
	if done.Done == 0 {
		return
	}
	c.consumer = float64(done.Done) / length.Seconds()

	first, last := d.s.loadEnd, 0
	for sp := range d.spells[SlowConsumer] {
		first, last = min(first, sp.sample-1), max(last, sp.sample)
	}
	loads := map[string]float64{}
	for p, end := range d.s.end {
		c.partitions[p] = float64(end[last]-end[first]) / (d.s.at[last] - d.s.at[first]).Seconds()
		c.arriving += c.partitions[p]
		loads[d.owners.lastOwner(int32(p), d.s.at[last])] += c.partitions[p]
	}
	c.hottest, c.owners = slices.Index(c.partitions, slices.Max(c.partitions)), len(loads)

	excess := 0.0
	for _, load := range loads {
		excess += max(load-c.consumer, 0)
	}
	if c.hot() {
		unavoidable := min(max(c.arriving-float64(c.owners)*c.consumer, 0)/max(excess, 1), 1)
		d.weight[HotPartition] = d.weight[SlowConsumer] * (1 - unavoidable)
		d.weight[SlowConsumer] *= unavoidable
	}
}

// Scaling answers whether more consumers would help.
type Scaling struct {
	Help bool   `json:"help"`
	UpTo int    `json:"up_to"` // partitions with traffic: further consumers would get none
	Why  string `json:"why"`
}

func (d *diagnoser) scaling(main string) Scaling {
	var s Scaling
	for _, end := range d.s.end {
		if end[len(end)-1] > 0 {
			s.UpTo++
		}
	}
	c, running := d.limits, len(d.s.samples[d.s.loadEnd].Consumers)
	limit := fmt.Sprintf("%d of %d partitions have traffic, so at most %d consumers get work", s.UpTo, len(d.s.end), s.UpTo)
	top := c.partitions[c.hottest]
	switch overloaded := main == SlowConsumer || main == HotPartition; {
	case main == Healthy || main == IdleConsumers:
		s.Why = "They are not needed; " + limit + "."
	case main == Burst:
		s.Help = running < s.UpTo
		s.Why = "They are not needed, though they could shorten the catch-up; " + limit + "."
	case !overloaded:
		s.Why = map[string]string{
			Rebalancing:       "No: each one that joins is another rebalance.",
			StuckConsumer:     "No: the stuck one keeps its partitions while it heartbeats.",
			SlowDependency:    "No: they would add to the load on the dependency, and make it slower.",
			FailingHandler:    "Not much: they would spend their time on the same failures.",
			BrokerUnavailable: "No: the consumers were waiting for the brokers.",
		}[main]
	case main == HotPartition && top > c.consumer:
		s.Why = fmt.Sprintf("No: one consumer reads a partition, and partition %d alone gets more than one can handle.", c.hottest)
	case running >= s.UpTo:
		s.Why = "No, not without more partitions: " + limit + "."
	default:
		s.Help = true
		needed := max(int(math.Ceil(c.arriving/max(c.consumer, 1e-9))), running+1)
		s.Why = fmt.Sprintf("Yes, up to %d; this rate needs at least %d.", s.UpTo, needed)
		if top > c.consumer {
			s.Why += fmt.Sprintf(" Partition %d would still fall behind, even with a consumer to itself.", c.hottest)
		}
	}
	return s
}
