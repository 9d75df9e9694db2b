package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// scenery is the run as faults see it.
type scenery struct {
	*client.Admin
	r *run
}

func (r *run) stage() *chaos.Stage {
	s := scenery{r.admin, r}
	stage := &chaos.Stage{Brokers: r.admin.Brokers, Topic: s, Clients: s, Seed: r.Seed}
	if r.cluster.Nodes != nil {
		stage.Nodes = r.cluster.Nodes
	}
	return stage
}

// Partitions gives traffic as the application has seen it, which costs no wait for a silent broker.
func (s scenery) Partitions(ctx context.Context) ([]chaos.Partition, error) {
	layout, err := s.Layout(ctx)
	handled := s.r.app.Progress().Handled
	partitions := make([]chaos.Partition, len(layout))
	for i, p := range layout {
		if partitions[i] = (chaos.Partition{Leader: p.Leader, Replicas: p.Replicas}); i < len(handled) {
			partitions[i].Records = handled[i]
		}
	}
	return partitions, err
}

func (s scenery) AwaitHealthy(ctx context.Context) error { return s.r.awaitHealthy(ctx) }

func (s scenery) Grow(ctx context.Context, total int) error {
	// Seen through even if the load ends meanwhile, so that the audit knows of every partition.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), setupTimeout)
	defer cancel()
	if err := s.AddPartitions(ctx, total); err != nil {
		return err
	}
	s.r.partitions.Store(int32(total))
	err := s.r.awaitHealthy(ctx)
	for _, p := range s.r.load.producers {
		err = errors.Join(err, p.Refresh(ctx, total))
	}
	for _, p := range s.r.group.all() {
		p.current().refresh()
	}
	return err
}

func (s scenery) Quiesce(ctx context.Context) (resume func(), err error) {
	l := s.r.load
	l.held.Lock()
	if err = l.flush(ctx); err == nil {
		err = s.r.awaitCaughtUp(ctx)
	}
	return l.held.Unlock, err
}

func (s scenery) Replay(rate float64, keys bool) func() int64 {
	r := s.r
	r.replaying.Store(true)
	r.tasks.Go(func() {
		if err := r.deadLetters.Replay(r.background, rate, keys); err != nil {
			r.abort(fmt.Errorf("replaying dead letters: %w", err))
		}
	})
	return func() int64 {
		done, _ := r.deadLetters.Replayed()
		return done
	}
}

func (s scenery) Networks(target string) (networks []chaos.Network) {
	if target != chaos.Consumers {
		for _, n := range s.r.load.networks {
			networks = append(networks, n)
		}
	}
	if target != chaos.Producers {
		for _, p := range s.r.group.all() {
			networks = append(networks, p.current().network)
		}
	}
	return networks
}

func (s scenery) Pods() (pods []chaos.Pod) {
	for _, p := range s.r.group.all() {
		pods = append(pods, p)
	}
	return pods
}

func (s scenery) AddPod() chaos.Pod { return s.r.group.add() }

// faultLog puts faults in the history and before the user.
type faultLog struct{ r *run }

func (l faultLog) Struck(o chaos.Outcome) {
	l.r.struck.Add(1)
	l.r.Observer.Event(o.Do + ": " + o.Target)
}

func (l faultLog) Ended(o chaos.Outcome) {
	at := func(t time.Time) history.Micros { return history.ToMicros(t.Sub(l.r.clock.Origin)) }
	l.r.recorder.Event(history.Event{Fault: &history.Fault{
		Do: o.Do, Target: o.Target, Synthetic: o.Synthetic, Start: at(o.Start), Struck: at(o.Struck), End: at(o.End),
		Proven: o.Proven, Evidence: o.Evidence, Partitions: o.Partitions,
	}})
	if !o.Proven {
		l.r.Observer.Event(o.Do + " missed: " + o.Evidence)
	} else if o.End.Sub(o.Struck) > 500*time.Millisecond {
		l.r.Observer.Event(o.Do + " healed: " + o.Target)
	}
}
