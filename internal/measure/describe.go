package measure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/orderbench/orderbench/internal/history"
)

// Diagnosis is one cause of lag, the numbers behind it, and what to do.
type Diagnosis struct {
	Cause    string `json:"cause"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice,omitempty"`
}

func (d *diagnoser) describe(cause string) Diagnosis {
	u, length := d.during(cause)
	share := func(part, whole history.Micros) float64 { return min(100*part.Seconds()/max(whole, 1).Seconds(), 100) }
	say := func(advice, evidence string, args ...any) Diagnosis {
		return Diagnosis{cause, fmt.Sprintf(evidence, args...), advice}
	}
	c := d.limits
	switch cause {
	case SlowConsumer:
		advice := "Add members, or make the handler faster."
		if u.Busy < length/2 {
			advice = "Most time went on fetching and committing: raise max.poll.records, or commit less often."
		}
		return say(advice, "%.0f records a second arrived; each of %d consumers managed %.0f, and was in its handler %.0f%% of the time.",
			c.arriving, c.owners, c.consumer, share(u.Busy, length))
	case HotPartition:
		return say("Choose a key with more values or less skew, or handle one partition's keys in parallel (dispatch: key).",
			"Partition %d got %.0f%% of the traffic, %.0f records a second, and one consumer handles %.0f.%s",
			c.hottest, 100*c.partitions[c.hottest]/c.arriving, c.partitions[c.hottest], c.consumer, d.describeKeys(c.hottest))
	case Rebalancing:
		var stopped float64
		for _, r := range d.Rebalances {
			stopped += r.Stopped
		}
		var done, repeated int64
		for _, totals := range d.use {
			done, repeated = done+totals[d.s.loadEnd].Done, repeated+totals[d.s.loadEnd].Repeated
		}
		return say("Keep members in the group: polls well within max.poll.interval.ms and any liveness probe, static membership "+
			"for restarts, and cooperative-sticky or group.protocol=consumer so that the rest keep working.",
			"Rebalances: %d, leaving partitions without an owner for %.1f s in all; %.0f%% of the work was done again.",
			len(d.Rebalances), stopped, 100*float64(repeated)/float64(max(done, 1)))
	case StuckConsumer:
		name, longest := "", history.Micros(0)
		for sp := range d.spells[cause] {
			if stood := cmp.Or(d.stuckFor(sp.consumer, sp.sample), d.silentFor(sp.consumer, sp.sample)); stood > longest || (stood == longest && sp.consumer < name) {
				name, longest = sp.consumer, stood
			}
		}
		return say("Put a timeout on whatever the handler calls, and lower max.poll.interval.ms so that a stuck member gives way.",
			"%s held its partitions and finished no record for %.1f s.", name, longest.Seconds())
	case Burst:
		var peak float64
		for sp := range d.spells[cause] {
			peak = max(peak, d.arrivals(sp.sample))
		}
		return say("Nothing, unless the wait matters. Alert on lag that does not drain.",
			"Arrivals rose from %.0f to %.0f records a second; the backlog was down to %d when the load ended.",
			d.usual, peak, d.s.backlog(d.s.loadEnd))
	case IdleConsumers:
		return say("Run no more consumers than there are partitions, unless they are meant as standbys.",
			"%d of %d consumers never held a partition, as there are only %d.", len(d.idle()), len(d.Members), len(d.s.end))
	case SlowDependency:
		return say("Call it from fewer handlers at once, or give it more capacity.",
			"Handlers spent %.0f%% of their time waiting on a dependency beyond its best time; %d calls failed.",
			share(u.Waiting, u.Busy), u.Failures)
	case FailingHandler:
		return say("Fix the failures, shorten the backoff, or move failing records aside (app.failure.then: dead-letter).",
			"Handlers spent %.0f%% of their time on failed attempts and the waits after them: %d failures for %d records.",
			share(u.Failing, u.Busy), u.Failures, u.Done)
	case BrokerUnavailable:
		const advice = "Look at the brokers and the network, not the consumers. A failover after a crash takes broker.session.timeout.ms."
		if partitions, longest := d.stalls.summary(); partitions > 0 {
			return say(advice, "%d of %d partitions answered no send for up to %.1f s, holding up %d records.",
				partitions, len(d.s.end), longest.Seconds(), d.stalls.heldUp)
		}
		return say(advice, "Consumers sat idle with records waiting, unanswered by a leader or by the group's coordinator.")
	}
	return say("", "No partition's oldest unhandled record waited a second during the load.")
}

func (d *diagnoser) describeKeys(partition int) string {
	var text strings.Builder
	for _, k := range d.HotKeys {
		if int(k.Partition) == partition {
			fmt.Fprintf(&text, " Its busiest key, %s, is %.0f%% of all records.", k.Key, 100*k.Share)
			break
		}
	}
	empty := 0
	for _, rate := range d.limits.partitions {
		if rate == 0 {
			empty++
		}
	}
	if empty > 0 {
		fmt.Fprintf(&text, " %d of %d partitions got nothing.", empty, len(d.limits.partitions))
	}
	return text.String()
}
