package measure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// Member is what one consumer did during the load.
type Member struct {
	Name       string  `json:"name"`
	Partitions []int32 `json:"partitions"` // when the load ended
	Records    int64   `json:"records"`
	Busy       float64 `json:"busy_share"` // of the load, with a poll in hand
	Failures   int64   `json:"failures"`
}

// Broker is what one broker used during the load, on average while it was running.
type Broker struct {
	ID      int32   `json:"id"`
	CPU     float64 `json:"cpu_cores"`
	Disk    float64 `json:"disk_mib_per_s"`
	Network float64 `json:"network_mib_per_s"`
}

// use is each consumer's totals at every sample up to the end of the load. One that was not running
// keeps its totals from before.
func (s *series) use() map[string][]history.ConsumerUse {
	use := map[string][]history.ConsumerUse{}
	for i := 1; i <= s.loadEnd; i++ {
		for _, totals := range use {
			totals[i] = totals[i-1]
		}
		for _, c := range s.samples[i].Consumers {
			if use[c.Name] == nil {
				use[c.Name] = make([]history.ConsumerUse, s.loadEnd+1)
			}
			use[c.Name][i] = c
		}
	}
	return use
}

func (m *measurer) members(s *series) []Member {
	members := []Member{}
	for name, totals := range s.use() {
		last := totals[s.loadEnd]
		member := Member{
			Name: name, Partitions: []int32{}, Records: last.Done, Failures: last.Failures,
			Busy: round(min(last.Busy.Seconds()/(s.at[s.loadEnd]-s.at[0]).Seconds(), 1), 3),
		}
		for _, p := range m.Partitions {
			if p.Owner == name {
				member.Partitions = append(member.Partitions, p.Partition)
			}
		}
		members = append(members, member)
	}
	slices.SortFunc(members, func(a, b Member) int { // member-2 before member-10
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return members
}

func (m *measurer) brokers() []Broker {
	type total struct {
		last                        history.BrokerUse
		seconds, cpu, disk, network float64
	}
	totals := map[int32]*total{}
	for _, u := range m.run.Brokers {
		if u.At <= m.end {
			t := totals[u.ID]
			if t == nil {
				t = new(total)
				totals[u.ID] = t
			} else if u.CPU >= t.last.CPU && u.Disk >= t.last.Disk && u.Network >= t.last.Network { // no restart between
				t.seconds += (u.At - t.last.At).Seconds()
				t.cpu += (u.CPU - t.last.CPU).Seconds()
				t.disk += float64(u.Disk-t.last.Disk) / (1 << 20)
				t.network += float64(u.Network-t.last.Network) / (1 << 20)
			}
			t.last = u
		}
	}
	brokers := []Broker{}
	for _, id := range slices.Sorted(maps.Keys(totals)) {
		if t := totals[id]; t.seconds > 0 {
			brokers = append(brokers, Broker{id, round(t.cpu/t.seconds, 2), round(t.disk/t.seconds, 2), round(t.network/t.seconds, 2)})
		}
	}
	return brokers
}
