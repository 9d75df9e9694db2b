// Package run carries out one scenario on a cluster and records its history. It judges nothing.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/workloads"
)

// The deadline of each phase that has a fixed one.
const (
	setupTimeout    = 2 * time.Minute
	settleTimeout   = 2 * time.Minute
	teardownTimeout = 20 * time.Second
)

// Options are the parts of a run that are not its scenario.
type Options struct {
	Dir      string // exists, and is where the history goes
	Keep     bool   // leave the topic
	Version  string
	Observer Observer
}

// Observer follows a run. Its methods are called from several goroutines.
type Observer interface {
	Phase(name string)
	Event(text string)
	Status(Status)
}

// Status is a run's progress.
type Status struct {
	Elapsed, Length      time.Duration // of the load
	Sent, Acked, Handled int64
	Faults               int64 // that have struck
	Lag                  int64 // negative if it could not be read
}

// ErrInterrupted means that the run was stopped before it had anything to record.
var ErrInterrupted = errors.New("interrupted before the load began")

type run struct {
	*scenario.Scenario
	Options
	cluster *cluster.Cluster
	target  client.Target
	clock   history.Clock
	content *workloads.Content

	recorder    *history.Recorder
	admin       *client.Admin
	topics      []string // those created so far
	deadLetters *client.DeadLetters
	app         *app.App
	group       *group
	load        *load

	partitions atomic.Int32
	replaying  atomic.Bool
	struck     atomic.Int64
	abort      context.CancelCauseFunc // ends the run as the harness's failure
	background context.Context         // ends at teardown
	tasks      sync.WaitGroup

	mu     sync.Mutex
	ending history.Ending
}

// Run carries out the scenario and leaves its history in o.Dir. If ctx ends, faults are still healed
// and the history says that the run was interrupted. An error means that the harness or its
// environment failed; what was recorded until then can still be read.
func Run(ctx context.Context, s *scenario.Scenario, c *cluster.Cluster, o Options) error {
	r := &run{Scenario: s, Options: o, cluster: c, clock: history.Clock{Origin: time.Now()}}
	id := rand.Uint32()
	r.target = client.Target{Seeds: c.Seeds, Topic: fmt.Sprintf("orderbench-%08x", id), Run: id, Access: s.Access}
	r.content = &workloads.Content{Seed: s.Seed, Key: s.Workload.Key, Names: s.Workload.Sample.Keys, Compressible: s.Workload.Compressible}
	r.partitions.Store(int32(s.Topic.Partitions))
	var err error
	if r.recorder, err = history.Create(o.Dir, r.header()); err != nil {
		return err
	}
	running, abort := context.WithCancelCause(ctx)
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.abort, r.background = abort, background

	if err = r.setUp(running); err != nil && ctx.Err() != nil {
		err = ErrInterrupted
	} else if err != nil {
		err = cmp.Or(context.Cause(running), err)
	} else {
		r.phases(running)
		if ctx.Err() != nil {
			r.breakPremise("the run was interrupted")
		} else {
			err = context.Cause(running)
		}
	}
	abort(nil)
	stop()
	return r.tearDown(err)
}

// phases is the whole experiment. A phase that cannot finish breaks a premise, and those after it
// still learn what they can.
func (r *run) phases(ctx context.Context) {
	r.tasks.Go(r.watch)
	r.Observer.Phase("load")
	r.loadWithFaults(ctx) // ends with every fault healed and every producer flushed
	if ctx.Err() != nil {
		return
	}
	r.Observer.Phase("settle")
	settled := r.settle(ctx)
	if ctx.Err() != nil {
		return
	}
	r.Observer.Phase("drain")
	r.drain(ctx)
	if ctx.Err() != nil {
		return
	}
	r.Observer.Phase("audit")
	r.audit(ctx, settled)
}

func (r *run) tearDown(failure error) error {
	if r.group != nil {
		r.group.abandon()
	}
	if r.load != nil {
		failure = cmp.Or(failure, r.load.close())
	}
	r.tasks.Wait()
	if r.deadLetters != nil {
		r.deadLetters.Close()
	}
	if r.admin != nil {
		r.deleteTopics()
		r.admin.Close()
	}
	if failure != nil {
		r.breakPremise("the harness failed: %v", r.RedactError(failure))
	}
	r.recorder.Event(history.Event{Ending: &r.ending})
	if err := r.recorder.Close(); err != nil && failure == nil {
		return fmt.Errorf("writing the history: %w", err)
	}
	return failure
}

// note tells the user of something, now and in the report.
func (r *run) note(text string) {
	first, _, _ := strings.Cut(text, ";")
	r.Observer.Event(first)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ending.Notes = append(r.ending.Notes, text)
}

func (r *run) breakPremise(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.ending.Broken, text) {
		r.ending.Broken = append(r.ending.Broken, text)
	}
}
