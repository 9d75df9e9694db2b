package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/child"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/wire"
)

// maxExits is how often a pod's program may end by itself before the run gives up on it.
const maxExits = 3

// command is what a program of the user's is told. If connection faults are aimed at it, it goes
// through a relay, which is then the caller's to close.
func (r *run) command(role props.Role, network *wire.Network) (c child.Command, relay *wire.Relay, err error) {
	c = child.Command{Key: "workload.command", Args: r.Workload.Command, Brokers: r.target.Seeds, Topic: r.target.Topic, Properties: r.CommandProperties(role)}
	target := chaos.Producers
	if role == props.ConsumerRole {
		c.Key, c.Args, target = "app.command", r.App.Command, chaos.Consumers
	}
	if !r.Disturbs(target) {
		return c, nil, nil
	}
	if r.Access.TLS != nil { // the relay has to read requests, so it does the encrypting
		maps.DeleteFunc(c.Properties, func(name, _ string) bool { return strings.HasPrefix(name, "ssl.") })
		if c.Properties["security.protocol"] = "PLAINTEXT"; r.Access.SASL != nil {
			c.Properties["security.protocol"] = "SASL_PLAINTEXT"
		}
	}
	relay, c.Brokers, err = network.Relay(c.Brokers)
	return c, relay, err
}

// program is the user's own consumer.
type program struct {
	pod      *pod
	network  *wire.Network
	process  atomic.Pointer[child.Process]
	reported atomic.Pointer[app.Reported]
}

func (p *program) run(alive, leave context.Context) error {
	g := p.pod.group
	c, relay, err := g.command(props.ConsumerRole, p.network)
	if err != nil {
		return err
	}
	defer relay.Close()
	c.Properties["group.id"] = g.target.Topic
	if id := g.Consumer.Typed.InstanceID; id != "" {
		c.Properties["group.instance.id"] = id + "-" + p.pod.name
	}
	c.Env = []string{"ORDERBENCH_GROUP=" + g.target.Topic, "ORDERBENCH_MEMBER=" + p.pod.name, "ORDERBENCH_COMMIT=" + string(g.App.Commit)}

	for leave.Err() == nil {
		process, err := p.once(alive, leave, c)
		switch {
		case err != nil:
			return err
		case errors.Is(process.Err(), app.ErrContract):
			return process.Failure("was stopped")
		case leave.Err() != nil:
		case !p.joined():
			return process.Failure(`ended before it printed "assigned"`)
		case p.pod.exits.Add(1) > maxExits:
			return process.Failure("keeps ending by itself")
		default: // as an orchestrator would
			g.note(g.RedactError(process.Failure("ended by itself as " + p.pod.name + ", and was restarted")).Error())
		}
	}
	return nil
}

// once runs the program until it has ended and all that it said has been heard.
func (p *program) once(alive, leave context.Context, c child.Command) (*child.Process, error) {
	reported := p.pod.consumers[0].Report(p.pod.group.target.Run)
	defer reported.Close()
	process, err := child.Start(c, func(process *child.Process, verb, rest string) error {
		reply, err := reported.Hear(alive, verb, rest)
		if reply != "" && alive.Err() == nil {
			_, _ = io.WriteString(process.In, reply) // it may have gone
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	p.process.Store(process)
	p.reported.Store(reported)
	defer context.AfterFunc(alive, process.Kill)()
	defer context.AfterFunc(leave, func() {
		if alive.Err() == nil {
			process.Terminate()
		}
	})()
	<-process.Ended
	return process, nil
}

func (p *program) joined() bool {
	reported := p.reported.Load()
	return reported != nil && reported.Joined()
}

func (p *program) problem() error {
	process := p.process.Load()
	if process == nil || (p.joined() && process.LastWords() == "") {
		return nil
	}
	state := "is running"
	if !p.joined() {
		state = `has not printed "assigned"`
	}
	return p.pod.group.RedactError(fmt.Errorf("app.command %s as %s%s", state, p.pod.name, process.LastWords()))
}

func (p *program) freeze() (thaw func()) { return p.process.Load().Freeze() }

// The user's client does these in its own time.
func (p *program) refresh() {}
func (p *program) rejoin()  {}
