package scenario

import (
	"maps"
	"os/exec"
	"slices"
	"strconv"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/child"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/props"
)

// validateCommands checks the user's own producer and consumer, where there are any.
func (l *loader) validateCommands() {
	w, a := &l.Workload, &l.App
	for path, command := range map[string][]string{"workload.command": w.Command, "app.command": a.Command} {
		if command == nil {
			continue
		}
		if _, err := exec.LookPath(command[0]); err != nil {
			l.refuse(path, "the program %s cannot be run: it is missing or not executable", printable(command[0]))
		}
	}
	if w.Command != nil && (w.Handover.At > 0 || w.Transaction.Records > 0) {
		l.refuse("workload.command", "cannot go with workload.handover or workload.transaction, which need a built-in producer")
	}
	if a.Command == nil {
		return
	}
	if !child.CanSignal {
		l.refuse("app.command", "needs signals to stop and freeze it, which Windows lacks; use WSL")
	}
	if !l.isSet("app.handler") {
		a.Handler = app.Delay{}
	}
	if l.set["app.concurrency"].imported {
		a.Concurrency = 1
	}
	for path, used := range map[string]bool{
		"app.concurrency": a.Concurrency > 1, "app.workers": a.Workers > 1, "app.failure.rate": a.FailRate > 0,
		"app.dependency.time": a.Dependency.Time > 0, "app.liveness": a.Liveness > 0,
	} {
		if used {
			l.refuse(path, "is part of the built-in application, which app.command replaces")
		}
	}
}

// leadsElsewhere reports whether a property would take a client to another cluster or group.
func leadsElsewhere(name string) bool {
	return slices.Contains([]string{"bootstrap.servers", "metadata.broker.list", "group.id"}, name)
}

// CommandProperties are those to hand to the user's own client: all that were given, unless they lead
// elsewhere. On an external cluster it connects as the run does.
func (s *Scenario) CommandProperties(role props.Role) map[string]string {
	passed := maps.Clone(s.Producer.Given)
	if role == props.ConsumerRole {
		passed = maps.Clone(s.Consumer.Given)
		for _, name := range []string{"session.timeout.ms", "auto.offset.reset"} { // orderbench has its own defaults
			if value, ok := s.Consumer.Effective[name]; ok {
				passed[name] = value
			}
		}
		passed["enable.auto.commit"] = strconv.FormatBool(s.App.Commit == client.CommitAuto)
	}
	maps.DeleteFunc(passed, func(name, _ string) bool {
		return leadsElsewhere(name) || (s.External && props.IsConnection(name))
	})
	maps.Copy(passed, s.connection)
	return passed
}

// Disturbs reports whether a connection fault is aimed at the producers, or at the consumers.
func (s *Scenario) Disturbs(target string) bool {
	return slices.ContainsFunc(s.Faults, func(f chaos.Fault) bool {
		kind, _ := chaos.KindOf(f.Do)
		return kind.Scope == chaos.OnConnection && (f.Target == target || f.Target == chaos.All)
	})
}
