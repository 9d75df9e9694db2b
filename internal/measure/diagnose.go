package measure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
)

// The causes of lag.
const (
	Healthy           = "healthy"
	SlowConsumer      = "slow-consumer"
	HotPartition      = "hot-partition"
	Rebalancing       = "rebalancing"
	StuckConsumer     = "stuck-consumer"
	Burst             = "burst"
	IdleConsumers     = "idle-consumers"
	SlowDependency    = "slow-dependency"
	FailingHandler    = "failing-handler"
	BrokerUnavailable = "broker-unavailable"
)

// Causes lists them all.
func Causes() []string {
	return []string{Healthy, SlowConsumer, HotPartition, Rebalancing, StuckConsumer, Burst, IdleConsumers,
		SlowDependency, FailingHandler, BrokerUnavailable}
}

const (
	second = history.Micros(1_000_000)
	// A partition is in an episode while its oldest waiting record is older than episodeAge. Only an
	// episode that reaches incidentAge, with more than a handful of records, is explained.
	episodeAge      = second / 4
	incidentAge     = second
	incidentRecords = 5
	surge           = 1.5 // times the usual arrivals
	minorShare      = 0.1 // a cause with less of the main cause's weight is left out
)

// diagnoser explains lag from what was observed, never from the scenario or its faults. Whenever a
// partition's backlog reaches a new high within an episode, the new records are put down to what
// its owner and its broker were doing just then. The cause with the most records is the main one.
type diagnoser struct {
	*measurer
	s      *series
	owners *ownership
	use    map[string][]history.ConsumerUse

	weight map[string]float64
	spells map[string]map[spell]bool // by cause, the spans that it was blamed in
	usual  float64                   // records a second reaching the log
	eased  bool                      // the backlog had mostly drained when the load ended
	limits capacity
}

// spell is one consumer over the interval that ends at one sample.
type spell struct {
	consumer string
	sample   int
}

func (m *measurer) diagnose(s *series, owners *ownership) {
	d := &diagnoser{
		measurer: m, s: s, owners: owners, use: s.use(), weight: map[string]float64{}, spells: map[string]map[spell]bool{},
	}
	var rates []float64
	var peak int64
	for i := 1; i <= s.loadEnd; i++ {
		rates, peak = append(rates, d.arrivals(i)), max(peak, s.backlog(i))
	}
	if slices.Sort(rates); len(rates) > 0 {
		d.usual = rates[len(rates)*3/10]
	}
	d.eased = s.backlog(s.loadEnd) < peak*3/4

	for p := range s.end {
		d.explainPartition(p)
	}
	d.weight[BrokerUnavailable] += float64(m.stalls.heldUp)
	d.splitOverload()

	causes := slices.SortedFunc(maps.Keys(d.weight), func(a, b string) int {
		return cmp.Or(cmp.Compare(d.weight[b], d.weight[a]), cmp.Compare(a, b))
	})
	least := max(d.weight[causes[0]]*minorShare, 1)
	causes = slices.DeleteFunc(causes, func(c string) bool { return d.weight[c] < least })
	if slices.Contains(causes, SlowConsumer) && !slices.Contains(causes, HotPartition) && d.limits.hot() {
		causes = append(causes, HotPartition)
	}
	if len(d.idle()) > 0 {
		causes = append(causes, IdleConsumers)
	}
	if len(causes) == 0 {
		causes = []string{Healthy}
	}
	m.Lag.Causes, m.Lag.BrokersHealthy = causes, m.stalls.heldUp == 0 && !slices.Contains(causes, BrokerUnavailable)
	for _, c := range causes {
		m.Lag.Diagnoses = append(m.Lag.Diagnoses, d.describe(c))
	}
	m.Lag.MoreConsumers = d.scaling(causes[0])
}

// around is the samples within a span either side of the interval that ends at sample i.
func (d *diagnoser) around(i int, span history.Micros) (from, to int) {
	for from = i - 1; from > 0 && d.s.at[i-1]-d.s.at[from-1] <= span; {
		from--
	}
	for to = i; to < d.s.loadEnd && d.s.at[to+1]-d.s.at[i] <= span; {
		to++
	}
	return from, to
}

// arrivals is the records a second that reached the log around sample i.
func (d *diagnoser) arrivals(i int) float64 {
	from, to := d.around(i, second/3)
	var total int64
	for _, end := range d.s.end {
		total += end[to] - end[from]
	}
	return float64(total) / (d.s.at[to] - d.s.at[from]).Seconds()
}

func (d *diagnoser) explainPartition(p int) {
	first, incident := 1, false
	for i := 1; i <= d.s.loadEnd; i++ {
		records, age := d.s.behind(p, i, d.s.handled[p][i])
		incident = incident || (age >= incidentAge && records >= incidentRecords && d.s.at[i] >= d.from)
		if age > episodeAge && i < d.s.loadEnd {
			continue
		}
		if incident {
			d.explainEpisode(p, max(first-1, 1), i)
		}
		first, incident = i+1, false
	}
}

// explainEpisode weighs each new high. A backlog that the load began with, and that did not drain, says
// nothing by arriving; it is shared among whatever the rest of the episode was spent on.
func (d *diagnoser) explainEpisode(p, first, last int) {
	var high, inherited int64
	var inheritedAt history.Micros
	for i := first; i <= last; i++ {
		records, _ := d.s.behind(p, i, d.s.handled[p][i])
		added := max(records-high, 0)
		high += added
		if !d.eased && i < last && d.s.at[i]-d.s.at[0] < 2*second && d.arrivals(i) > surge*d.usual {
			inherited, inheritedAt = inherited+added, d.s.at[i]
			continue
		}
		weight := float64(added) + float64(inherited)*float64(d.s.at[i]-d.s.at[i-1])/float64(d.s.at[last]-inheritedAt)
		if weight > 0 {
			cause, owner := d.blame(p, i)
			if d.weight[cause] += weight; d.spells[cause] == nil {
				d.spells[cause] = map[spell]bool{}
			}
			d.spells[cause][spell{owner, i}] = true
		}
	}
}

// blame names what held a partition back in the interval that ends at sample i. Plain overload is
// SlowConsumer for now; splitOverload looks at how evenly it lay.
func (d *diagnoser) blame(p, i int) (cause, owner string) {
	s := d.s
	owner, steady := d.owners.steady(int32(p), s.at[i-1], s.at[i])
	from, to := d.around(i, second/2)
	u, span := d.between(owner, from, to), s.at[to]-s.at[from]
	_, settled := d.owners.steady(int32(p), max(s.at[from]-second, s.at[0]), s.at[to])
	idle := u.Busy < span/3

	switch {
	case d.stalls.near(int32(p), s.at[i-1], s.at[i]), (idle || !steady) && (s.unread(p, i-1) || s.unread(p, i)):
		return BrokerUnavailable, owner
	case !steady, u.Repeated > u.Done/3, idle && !settled:
		return Rebalancing, owner
	case d.stuckFor(owner, i) > 0:
		return StuckConsumer, owner
	case u.Waiting > u.Busy/4:
		return SlowDependency, owner
	case u.Failing > u.Busy/3:
		return FailingHandler, owner
	case idle && d.between(owner, i-1, i).Done == 0 && u.Done < s.end[p][to]-s.end[p][from]:
		if d.run.Consumer != "" { // the user's own, whose handler is out of sight
			return StuckConsumer, owner
		}
		return BrokerUnavailable, owner // it was asking for records, or to commit, and got no answer
	case d.eased && d.arrivals(i) > surge*d.usual:
		return Burst, owner
	}
	return SlowConsumer, owner
}

// between is what a consumer did from one sample to another.
func (d *diagnoser) between(consumer string, from, to int) history.ConsumerUse {
	totals := d.use[consumer]
	if totals == nil {
		return history.ConsumerUse{}
	}
	a, b := totals[from], totals[to]
	return history.ConsumerUse{
		Busy: b.Busy - a.Busy, Done: b.Done - a.Done, Repeated: b.Repeated - a.Repeated,
		Failures: b.Failures - a.Failures, Failing: b.Failing - a.Failing, Waiting: b.Waiting - a.Waiting,
	}
}

// stuckFor is the length of the standstill that a consumer is in or entering at sample i: a poll in
// hand, nothing finished and nothing failing, for far longer than a record takes it. Otherwise it is 0.
func (d *diagnoser) stuckFor(consumer string, i int) history.Micros {
	still := func(i int) bool {
		u := d.between(consumer, i-1, i)
		return u.Done == 0 && u.Failures == 0 && u.Busy > (d.s.at[i]-d.s.at[i-1])*3/4
	}
	if i < d.s.loadEnd && !still(i) {
		i++
	}
	from, to := i, i
	for from > 0 && still(from) {
		from--
	}
	for to > from && to < d.s.loadEnd && still(to+1) {
		to++
	}
	stood, all := d.s.at[to]-d.s.at[from], d.between(consumer, 0, d.s.loadEnd)
	if stood < incidentAge*3/4 || stood < 20*(all.Busy-stood)/history.Micros(max(all.Done, 1)) {
		return 0
	}
	return stood
}

// silentFor is how long a consumer had finished no record at sample i.
func (d *diagnoser) silentFor(consumer string, i int) history.Micros {
	from := i
	for from > 0 && d.between(consumer, from-1, from).Done == 0 {
		from--
	}
	return d.s.at[i] - d.s.at[from]
}

// during sums what consumers did in the spells blamed on a cause, and how long those were.
func (d *diagnoser) during(cause string) (total history.ConsumerUse, length history.Micros) {
	for sp := range d.spells[cause] {
		u := d.between(sp.consumer, sp.sample-1, sp.sample)
		total.Busy, total.Done, total.Repeated = total.Busy+u.Busy, total.Done+u.Done, total.Repeated+u.Repeated
		total.Failures, total.Failing, total.Waiting = total.Failures+u.Failures, total.Failing+u.Failing, total.Waiting+u.Waiting
		length += d.s.at[sp.sample] - d.s.at[sp.sample-1]
	}
	return total, length
}

// idle is the consumers that ran for the whole load and never held a partition.
func (d *diagnoser) idle() (names []string) {
	held := map[string]bool{}
	for _, l := range d.run.Leases {
		held[l.Member] = held[l.Member] || (l.From < d.end && (l.To == 0 || l.To > d.run.Load.Start))
	}
	for _, m := range d.Members {
		if !held[m.Name] && d.use[m.Name][1].Name != "" {
			names = append(names, m.Name)
		}
	}
	return names
}
