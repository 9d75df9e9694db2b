package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/spelling"
)

// cannot says why this scenario cannot suffer a kind of fault, or "" if it can.
func (l *loader) cannot(k chaos.Kind) string {
	switch do := k.Default.Do; {
	case l.Input.External && k.NeedsContainers():
		return "acts on brokers, and orderbench never touches those of an external cluster"
	case l.Embedded && k.NeedsContainers():
		return "needs real brokers with replicas, and the embedded cluster has none; use --cluster containers"
	case do == "kill-controller" && l.Cluster.Brokers == 1 && l.Cluster.Controllers == 1:
		return "needs a dedicated controller, and a one-broker cluster is a single node; use kill-broker"
	case do == "move-leader" && l.Topic.Replication == 1:
		return "needs a second replica to move to; raise topic.replication"
	case do == "replay-dlq" && !l.UsesDeadLetters():
		return "needs dead letters; set app.failure.rate and app.failure.then: dead-letter"
	case (do == "drop-replies" || do == "refuse-produce") && l.Producer.Typed.Acks == 0:
		return "needs replies, and acks=0 gets none"
	}
	return ""
}

func (l *loader) validateFaults() {
	length := l.Length()
	partitions, replays := l.Topic.Partitions, 0
	for i, f := range l.Scenario.Faults {
		prefix := l.faultPaths[i]
		kind, _ := chaos.KindOf(f.Do)
		if why := l.cannot(kind); why != "" {
			l.refuse(prefix+"do", "%s %s", f.Do, why)
		}
		if length > 0 && f.At >= length {
			l.conflict(prefix+"at duration records workload.rate", "%v is not before the end of the load (%v); move the fault or raise duration", f.At, length)
		}
		if f.Every > 0 && f.Every <= f.For {
			l.conflict(prefix+"every "+prefix+"for", "must be longer than the fault lasts (%v)", f.For)
		}
		if f.Every > 0 && kind.Scope == chaos.OnTopic {
			l.refuse(prefix+"every", "%s cannot repeat", f.Do)
		}
		l.validateTarget(prefix, kind, f)

		switch f.Do {
		case "freeze-consumer":
			l.outlastSession(prefix, &l.Scenario.Faults[i])
		case "slow-broker":
			if f.CPU < 0.01 {
				l.refuse(prefix+"cpu", "use 1%% or more; pause-broker stops a broker outright")
			}
		case "add-partitions":
			if f.Count == 0 {
				f.Count = partitions
			}
			if partitions += f.Count; partitions > history.MaxPartitions {
				l.refuse(prefix+"count "+prefix+"do", "the topic would pass the limit of %d partitions", history.MaxPartitions)
				partitions = 1
			}
		case "replay-dlq":
			if replays++; replays > 1 {
				l.refuse(prefix+"do", "a replay goes on to the end of the run, so there can be only one")
			}
		}
	}
	l.lastPartitions = partitions
	if l.Chaos {
		l.drawFaults()
	}
}

// outlastSession makes a freeze of no stated length long enough for the group to move on.
func (l *loader) outlastSession(prefix string, f *chaos.Fault) {
	session := l.Consumer.Typed.Session
	if !l.isSet(prefix+"for") && f.Every == 0 {
		f.For = max(f.For, session+6*time.Second)
	}
	if length := l.Length(); f.For <= session || (length > f.At && length-f.At <= session) {
		l.Notes = append(l.Notes, fmt.Sprintf("the freeze at %v ends within the session of %v, so the group does not replace the member; "+
			"lengthen it and the load to test that", f.At, session))
	}
}

func (l *loader) validateTarget(prefix string, kind chaos.Kind, f chaos.Fault) {
	names := kind.Scope.Targets()
	if names == nil {
		return
	}
	most := map[chaos.Scope]int{chaos.OnBroker: l.Cluster.Brokers, chaos.OnPod: l.App.Members}[kind.Scope]
	n, err := strconv.Atoi(f.Target)
	switch {
	case f.Target == chaos.Follower && l.Topic.Replication == 1 && kind.Scope == chaos.OnBroker:
		l.refuse(prefix+"target", "with one replica there is no follower")
	case slices.Contains(names, f.Target), err == nil && n >= 1 && n <= most && strconv.Itoa(n) == f.Target:
	default:
		choices := names
		if most > 0 {
			choices = append(choices, "a number from 1 to "+strconv.Itoa(most))
		}
		l.conflict(prefix+"target cluster.brokers app.members", "\"%s\": use %s%s", printable(f.Target), oneOf(choices), spelling.DidYouMean(f.Target, names))
	}
}

func (l *loader) drawFaults() {
	drawn := chaos.Draw(l.Seed, l.Length(), func(k chaos.Kind) bool {
		return l.cannot(k) == "" && (!k.NeedsContainers() || l.Topic.Replication > 1)
	})
	if len(drawn) == 0 {
		l.problems = append(l.problems, Problem{Origin: Origin{Source: "--chaos"}, Cause: "needs a load of a known length, 12s or more"})
	}
	l.Scenario.Faults = append(l.Scenario.Faults, drawn...)
}
