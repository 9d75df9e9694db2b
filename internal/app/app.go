// Package app is the modelled application: pods of consumers whose handlers take time, fail, share
// work among threads and apply effects behind a guard. It records every delivery's outcome.
package app

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// Dispatch says how a poll's records are shared among a consumer's workers.
type Dispatch string

// The ways to dispatch.
const (
	ByPartition Dispatch = "partition"
	ByKey       Dispatch = "key" // by entity
	ToAny       Dispatch = "any" // to whichever worker is free
)

// Guard is the check that the sink makes, atomically with each write.
type Guard string

// The guards.
const (
	NoGuard Guard = "none"
	Dedupe  Guard = "dedupe"  // turns away an event that it has applied before
	Version Guard = "version" // turns away an event that is not newer than the entity's state
)

// OnFailure is what a handler does with a record that it failed on.
type OnFailure string

// The ways to deal with a failure.
const (
	Retry      OnFailure = "retry" // in place, until it succeeds
	Swallow    OnFailure = "swallow"
	DeadLetter OnFailure = "dead-letter"
)

// Config describes the application's behaviour.
type Config struct {
	Handler    Delay
	Workers    int
	Dispatch   Dispatch
	Guard      Guard
	FailRate   float64 // the chance, 0 to 1, that one attempt at a record fails
	OnFailure  OnFailure
	Backoff    time.Duration // before a retry
	Dependency Dependency
}

// Dependency is a service that every handler calls once for each record.
type Dependency struct {
	Time     time.Duration // of one call while it has capacity; 0 is no dependency
	Capacity int           // calls at once; beyond this it thrashes, and serves fewer a second
	Limit    int           // calls at once beyond which it fails them; 0 is none
}

// call is how long one call takes among the given number of callers, and whether it succeeds.
func (d Dependency) call(callers int64) (took time.Duration, ok bool) {
	if d.Limit > 0 && callers > int64(d.Limit) {
		return d.Time, false
	}
	overload := max(float64(callers)/float64(d.Capacity), 1)
	return time.Duration(min(float64(d.Time)*overload*overload, float64(maxDelay))), true
}

// Ports is how the application reaches the rest of the run.
type Ports struct {
	Clock      history.Clock
	Record     func(*history.Batch)
	Event      func(history.Event)
	DeadLetter func(history.Record, history.Flags)
}

// App is the state that all pods share: the sink, its guard, and who owns what.
type App struct {
	Config
	Ports
	seed     uint64
	entities int
	inHand   atomic.Int64 // polls being handled
	callers  atomic.Int64 // workers with work, and so calling the dependency

	// The sink's lock covers both an effect and its record, so the history has the true order.
	sink      sync.Mutex
	applied   idset.Dense
	joiner    history.Joiner
	handled   []int64
	handledBy map[int32]inherited
	outcomes  int64

	owners    sync.Mutex
	leases    map[uint32]history.Lease
	lastLease uint32
	consumers uint64
	processes uint32
	tenures   map[int32]*tenure // the latest of each partition, among processes of the user's own
}

// inherited is how far a partition had been handled when its current lease first applied.
type inherited struct {
	lease uint32
	upTo  int64
}

// New makes an application for the given number of entities.
func New(c Config, p Ports, seed uint64, entities int) *App {
	a := &App{
		Config: c, Ports: p, seed: seed, entities: entities, tenures: map[int32]*tenure{},
		leases: map[uint32]history.Lease{}, handledBy: map[int32]inherited{},
		joiner: history.Joiner{Emit: p.Record},
	}
	if c.Guard != NoGuard {
		a.applied = idset.NewDense(entities)
	}
	return a
}

// settle gives records their outcome. Those that are to be applied must first pass the guard.
func (a *App) settle(head history.Head, records []history.Record, use *meter) {
	a.sink.Lock()
	defer a.sink.Unlock()
	head.At = a.Clock.Now()
	a.outcomes += int64(len(records))
	if int(head.Partition) >= len(a.handled) {
		a.handled = append(a.handled, make([]int64, int(head.Partition)+1-len(a.handled))...)
	}
	use.done.Add(int64(len(records)))
	if head.Lease != a.handledBy[head.Partition].lease { // all that earlier leases did may now be done again
		a.handledBy[head.Partition] = inherited{head.Lease, a.handled[head.Partition]}
	}
	use.repeated.Add(min(max(a.handledBy[head.Partition].upTo-head.Offset, 0), int64(len(records))))
	a.handled[head.Partition] = max(a.handled[head.Partition], head.OffsetOf(len(records)))

	if head.Outcome != history.Applied || a.Guard == NoGuard {
		a.Record(&history.Batch{Head: head, Records: records})
		return
	}
	for i, r := range records {
		one := head
		if one.Offset = head.OffsetOf(i); !a.admit(r) {
			one.Outcome = history.TurnedAway
			use.refused.Add(1)
		}
		a.joiner.Add(one, r)
	}
	a.joiner.Flush()
}

func (a *App) admit(r history.Record) bool {
	if a.Guard == Dedupe {
		return a.applied.Add(r)
	}
	version := &a.applied.Top[r.Entity]
	newer := r.Seq > *version
	*version = max(*version, r.Seq)
	return newer
}

// Progress is a look at the application.
type Progress struct {
	Outcomes int64   // deliveries dealt with so far
	Handled  []int64 // by partition, the offset after the highest dealt with
	Idle     bool    // no handler has a record in hand
}

// Progress looks at the application now.
func (a *App) Progress() Progress {
	a.sink.Lock()
	defer a.sink.Unlock()
	return Progress{a.outcomes, slices.Clone(a.handled), a.inHand.Load() == 0}
}

// Leases are the leases that are open now.
func (a *App) Leases() []history.Lease {
	a.owners.Lock()
	defer a.owners.Unlock()
	open := make([]history.Lease, 0, len(a.leases))
	for _, l := range a.leases {
		open = append(open, l)
	}
	return open
}
