package measure

import (
	"sort"

	"github.com/orderbench/orderbench/internal/history"
)

// Lag is the log end minus the committed offset, in records, summed over partitions.
type Lag struct {
	Peak        int64   `json:"peak"` // after the warm-up
	PeakSeconds float64 `json:"peak_s"`
	AtLoadEnd   int64   `json:"at_load_end"`
	Final       int64   `json:"final"` // after the drain
	// Slope is how fast unhandled records piled up over the last third of the load, in records a second.
	Slope   float64 `json:"slope_per_s"`
	Trend   string  `json:"trend"`   // rising, flat or falling
	Samples int     `json:"samples"` // after the warm-up; with none, the figures above mean nothing
	Missing int     `json:"missing"` // of those, how many could not read every position

	Causes        []string    `json:"causes"` // the main one first
	Diagnoses     []Diagnosis `json:"diagnoses"`
	MoreConsumers Scaling     `json:"more_consumers"`
	// BrokersHealthy means that no partition left its sends unanswered for seconds on end.
	BrokersHealthy bool `json:"brokers_healthy"`
}

// series is the samples by partition, in records, with gaps filled by what is certain: the log is at
// least as long as it last was, and as what has been handled.
type series struct {
	at                      []history.Micros
	samples                 []*history.Sample
	end, committed, handled [][]int64 // by partition, then sample
	loadEnd                 int       // the last sample of the load
}

func (m *measurer) newSeries() *series {
	s := &series{at: []history.Micros{m.run.Load.Start}, samples: []*history.Sample{{}}}
	partitions := max(m.run.Partitions, len(m.run.Ending.Partitions))
	for i := range m.run.Samples {
		if sample := &m.run.Samples[i]; sample.At > s.at[len(s.at)-1] {
			s.at, s.samples = append(s.at, sample.At), append(s.samples, sample)
			if partitions = max(partitions, len(sample.End)); sample.At <= m.end {
				s.loadEnd = len(s.at) - 1
			}
		}
	}
	for p := range partitions {
		end, committed, handled := make([]int64, len(s.at)), make([]int64, len(s.at)), make([]int64, len(s.at))
		for i, sample := range s.samples {
			if p >= min(len(sample.End), len(sample.Committed), len(sample.Handled)) {
				continue
			}
			end[i], committed[i] = m.log.position(p, sample.End[p]), m.log.position(p, sample.Committed[p])
			handled[i] = max(m.log.position(p, sample.Handled[p]), committed[i])
			if end[i] < 0 {
				end[i] = max(end[i-1], handled[i])
			}
			if committed[i] < 0 {
				committed[i] = handled[i] // so the lag is at least what it is said to be
			}
		}
		s.end, s.committed, s.handled = append(s.end, end), append(s.committed, committed), append(s.handled, handled)
	}
	return s
}

// behind is how far a position is from the log end at a sample, in records and in how long ago the
// first of those records reached the log.
func (s *series) behind(p, i int, position int64) (records int64, age history.Micros) {
	end := s.end[p]
	if end[i] <= position {
		return 0, 0
	}
	j := max(sort.Search(i, func(j int) bool { return end[j] > position }), 1)
	arrived := s.at[j]
	if grew := end[j] - end[j-1]; grew > 0 {
		arrived -= history.Micros(float64(s.at[j]-s.at[j-1]) * min(float64(end[j]-position-1)/float64(grew), 1))
	}
	return end[i] - position, s.at[i] - arrived
}

// backlog is the records that wait to be handled at a sample.
func (s *series) backlog(i int) (total int64) {
	for p := range s.end {
		total += max(s.end[p][i]-s.handled[p][i], 0)
	}
	return total
}

// unread reports whether a sample failed to read one of a partition's positions.
func (s *series) unread(p, i int) bool {
	sample := s.samples[i]
	return p < min(len(sample.End), len(sample.Committed)) && (sample.End[p] < 0 || sample.Committed[p] < 0)
}

func (m *measurer) measureLag() {
	s, owners := m.newSeries(), newOwnership(m.run)
	m.Partitions = make([]Partition, len(s.end))
	for p := range m.Partitions {
		out := &m.Partitions[p]
		out.Partition, out.Records, out.Owner = int32(p), m.log.records(int32(p)), owners.lastOwner(int32(p), m.end)
		out.Share = round(float64(out.Records)/float64(max(m.log.total, 1)), 4)
		last := len(s.at) - 1
		if out.FinalLag, _ = s.behind(p, last, s.committed[p][last]); p < len(m.run.Ending.Partitions) {
			b := m.run.Ending.Partitions[p]
			out.FinalLag = max(m.log.position(p, b.End)-m.log.position(p, b.Committed), 0)
		}
		m.Lag.Final += out.FinalLag
	}
	for i := 1; i < len(s.at); i++ {
		m.addSample(s, i)
	}
	m.Lag.Peak = max(m.Lag.Peak, m.Lag.Final)
	m.measureTrend(s)
	m.Rebalances = owners.rebalances()
	m.Members, m.Brokers = m.members(s), m.brokers()
	m.diagnose(s, owners)
}

func (m *measurer) addSample(s *series, i int) {
	measured, missing := s.at[i] >= m.from, false
	total, row := int64(0), make([]int64, len(s.end))
	for p := range s.end {
		records, age := s.behind(p, i, s.committed[p][i])
		if total, row[p] = total+records, records; s.unread(p, i) {
			missing, row[p] = true, history.Nowhere
		}
		if measured {
			m.Partitions[p].PeakLag = max(m.Partitions[p].PeakLag, records)
			m.Lag.PeakSeconds = max(m.Lag.PeakSeconds, round(age.Seconds(), 2))
		}
	}
	if i == s.loadEnd {
		m.Lag.AtLoadEnd = total
	}
	if measured {
		m.Lag.Peak = max(m.Lag.Peak, total)
		if m.Lag.Samples++; missing {
			m.Lag.Missing++
		}
	}
	if missing {
		total = history.Nowhere
	}
	t := &m.Timeline
	t.LagAt, t.Lag, t.PartitionLag = append(t.LagAt, since(m.run, s.at[i])), append(t.Lag, total), append(t.PartitionLag, row)
}

// measureTrend fits a line to the backlog, which unlike committed lag has no sawtooth from commit timers.
func (m *measurer) measureTrend(s *series) {
	var n, sx, sy, sxx, sxy float64
	for i := max(s.loadEnd*2/3, 1); i <= s.loadEnd; i++ {
		x, y := since(m.run, s.at[i]), float64(s.backlog(i))
		n, sx, sy, sxx, sxy = n+1, sx+x, sy+y, sxx+x*x, sxy+x*y
	}
	m.Lag.Trend = "flat"
	if spread := n*sxx - sx*sx; n >= 3 && spread > 0 {
		m.Lag.Slope = round((n*sxy-sx*sy)/spread, 1)
	}
	// A backlog of under a fifth of a second's traffic is noise, whichever way it leans.
	if noise := m.Throughput.Produced / 5; sy/max(n, 1) > noise {
		if m.Lag.Slope > noise/10 {
			m.Lag.Trend = "rising"
		} else if m.Lag.Slope < -noise/10 {
			m.Lag.Trend = "falling"
		}
	}
}
