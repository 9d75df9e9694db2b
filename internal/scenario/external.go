package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
)

// Limits cap what one run may ask of an external cluster.
type Limits struct {
	Rate       float64 // records a second; 0 is none
	Bytes      int     // of values
	Partitions int
}

// validateExternal keeps a run on someone else's cluster small, short-lived and logged in.
func (l *loader) validateExternal() {
	if l.Scenario.External = l.Input.External; !l.Input.External {
		given := slices.ContainsFunc(slices.Collect(maps.Keys(l.set)), func(path string) bool {
			_, name, _ := strings.Cut(path, ".")
			return props.IsConnection(name)
		})
		if given && l.Workload.Command == nil && l.App.Command == nil {
			l.Notes = append(l.Notes, "TLS and SASL settings are not applied: they are for --cluster external")
		}
		return
	}
	for _, path := range slices.Sorted(maps.Keys(l.set)) {
		if strings.HasPrefix(path, "cluster.config.") {
			l.refuse(path, "orderbench does not configure an external cluster's brokers; remove it")
		}
	}
	w, limits := l.Workload, l.Limits
	switch peak := slices.Max(append([]float64{float64(w.Backlog)}, w.Rate.Levels...)); {
	case limits.Rate > 0 && w.Rate.IsMax():
		l.conflict("workload.rate limits.rate", "an external cluster gets at most %.0f records a second; lower it, or give --max-rate max", limits.Rate)
	case limits.Rate > 0 && peak > limits.Rate:
		l.conflict("workload.rate workload.backlog limits.rate", "an external cluster gets at most %.0f records a second; lower it, or raise --max-rate", limits.Rate)
	}
	if planned := float64(l.Planned()) * float64(w.Size); planned > float64(limits.Bytes) {
		l.conflict("duration records workload.size workload.rate limits.bytes",
			"the load comes to %.0f MiB, and an external cluster gets at most %d MiB; lower it, or raise --max-bytes", planned/(1<<20), limits.Bytes>>20)
	}
	if partitions := l.lastPartitions * l.Input.Shard.Parts(); partitions > limits.Partitions {
		l.conflict("topic.partitions limits.partitions", "the run comes to %d partitions, and an external cluster gets at most %d; lower it, or raise --max-partitions",
			partitions, limits.Partitions)
	}
	l.resolveAccess()
}

// connectionSection is the one whose TLS and SASL settings the whole run uses, or "" if none has any.
func (l *loader) connectionSection() string {
	for _, section := range []string{"producer", "consumer"} {
		if l.isSet(section + ".security.protocol") {
			return section
		}
	}
	return ""
}

func (l *loader) resolveAccess() {
	section, before := l.connectionSection(), len(l.problems)
	l.connection = map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(l.set)) {
		a := l.set[path]
		from, name, _ := strings.Cut(path, ".")
		switch {
		case !props.IsConnection(name):
		case section == "":
			l.refuse(path, "has no effect without security.protocol, so the connection would be in plain text; set that too")
			return
		case from == section && a.missing == "":
			l.connection[name] = a.value
		case from != section && l.set[section+"."+name].value != a.value:
			l.Notes = append(l.Notes, fmt.Sprintf("%s is not applied: the whole run connects as the %s does", path, section))
		}
	}
	var problem *secure.Problem
	l.Access, problem = secure.Resolve(func(name string) (string, bool) {
		a, ok := l.set[section+"."+name]
		if a.missing != "" {
			l.refuse(a.path, "%s; export it", a.missing)
		} else if a.value == props.Redacted {
			l.refuse(a.path, "a saved scenario has no secrets; give the file that has them with --config")
		}
		return a.value, ok
	})
	if problem != nil && len(l.problems) == before {
		l.problems = append(l.problems, Problem{
			cmp.Or(l.set[section+"."+problem.Name], l.set[section+".security.protocol"]).Origin, section + "." + problem.Name, problem.Cause,
		})
	}
}

// On is the scenario as it is to run on a cluster of so many brokers. Only an external cluster's size
// is not known beforehand.
func (s *Scenario) On(brokers int) (*Scenario, error) {
	if !s.External {
		return s, nil
	}
	fitted := *s
	t := &fitted.Topic
	if fitted.Cluster.Brokers, t.Config = brokers, maps.Clone(t.Config); !t.chosen {
		t.Replication = min(t.Replication, brokers)
	}
	// The brokers' own defaults might keep the records for a week, or compact them.
	keep := max(time.Hour, 2*(s.Length()+s.Drain))
	for name, value := range map[string]string{
		minISR: strconv.Itoa(min(2, t.Replication)), "cleanup.policy": "delete", "retention.ms": strconv.FormatInt(keep.Milliseconds(), 10),
	} {
		t.Config[name] = cmp.Or(t.Config[name], value)
	}
	if inSync, _ := strconv.Atoi(t.Config[minISR]); t.Replication > brokers || inSync > t.Replication {
		return nil, Problems{{Origin{Source: "--brokers"}, "topic.replication",
			fmt.Sprintf("%d replicas with %d in sync do not fit a cluster of %d brokers", t.Replication, inSync, brokers)}}
	}
	return &fitted, nil
}
