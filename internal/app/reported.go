package app

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/orderbench/orderbench/internal/history"
)

// handoverPatience is how long word of a new owner waits for the old owner's last lines to be read.
const handoverPatience = 500 * time.Millisecond

// Reported is the application's side of one process of the user's own, which says in lines of text
// what it does. docs/own-consumer.md has the contract. One goroutine calls Hear and then Close.
type Reported struct {
	*Consumer
	run     uint32
	process uint32
	held    map[int32]*tenure // the latest of each partition that it has had
	last    history.Micros    // when it last had something to say
	joined  atomic.Bool
	value   []byte
}

// tenure is a lease, and how its end lay against the next one's start. App.owners guards it.
type tenure struct {
	history.Lease
	ended     chan struct{}
	contested bool // a later lease of the partition has been announced
	late      bool // and it has applied a record since
	replaced  bool // that lease has begun
}

// Report starts listening to a new process of the consumer.
func (c *Consumer) Report(run uint32) *Reported {
	c.owners.Lock()
	defer c.owners.Unlock()
	c.processes++
	return &Reported{Consumer: c, run: run, process: c.processes, held: map[int32]*tenure{}}
}

// Joined reports whether the process has had an assignment, even an empty one.
func (r *Reported) Joined() bool { return r.joined.Load() }

// ErrContract marks a line that breaks the contract.
var ErrContract = errors.New("breaks the contract")

// Hear takes one line, and returns the reply to it if it gets one. Lines that do not begin with one
// of the contract's words are passed over. ctx ends when the process is killed.
func (r *Reported) Hear(ctx context.Context, verb, rest string) (reply string, err error) {
	switch verb {
	case "assigned", "revoked", "lost":
		r.last = r.Clock.Now()
		for field := range strings.FieldsSeq(rest) {
			if p, err := strconv.ParseUint(field, 10, 31); err != nil || p >= history.MaxPartitions {
				return "", fmt.Errorf("%w: partitions are numbers, with spaces between them", ErrContract)
			} else if verb == "assigned" {
				r.begin(int32(p))
			} else {
				r.end(r.held[int32(p)], verb == "revoked")
			}
		}
		if r.last = r.Clock.Now(); verb == "assigned" {
			r.joined.Store(true)
		}
	case "apply", "applied", "ignored":
		return r.record(ctx, verb, rest)
	}
	return "", nil
}

// Close ends the leases of a process that has gone.
func (r *Reported) Close() {
	for _, t := range r.held {
		r.end(t, true)
	}
}

// begin opens a lease. The old owner gave the partition up before Kafka handed it on, unless it was
// thrown out; but its last lines come down another pipe, and may not have been read yet.
func (r *Reported) begin(partition int32) {
	r.end(r.held[partition], true)
	r.owners.Lock()
	before := r.tenures[partition]
	if before != nil {
		before.contested = true
	}
	waits := before != nil && before.Unwaited
	r.owners.Unlock()
	if waits {
		select {
		case <-before.ended:
		case <-time.After(time.Until(r.Clock.Origin.Add(r.last.Duration() + handoverPatience))):
		}
	}

	r.owners.Lock()
	defer r.owners.Unlock()
	if before != nil {
		before.replaced = true
		r.markOverlap(before)
	}
	t := &tenure{Lease: r.open(partition, r.process), ended: make(chan struct{})}
	r.held[partition], r.tenures[partition] = t, t
}

func (r *Reported) end(t *tenure, inGoodOrder bool) {
	r.owners.Lock()
	defer r.owners.Unlock()
	if t == nil || t.To != 0 {
		return
	}
	t.To, t.late = r.Clock.Now(), t.late && !inGoodOrder
	delete(r.leases, t.ID)
	r.Event(history.Event{Lease: &t.Lease})
	close(t.ended)
}

func (r *Reported) markOverlap(t *tenure) {
	if t.late && t.replaced && !t.Overlapped {
		t.Overlapped = true
		r.Event(history.Event{Lease: &t.Lease})
	}
}

// record reads "PARTITION OFFSET VALUE".
func (r *Reported) record(ctx context.Context, verb, rest string) (reply string, err error) {
	fields := append(strings.SplitN(rest, " ", 3), "", "")
	partition, err1 := strconv.ParseUint(fields[0], 10, 31)
	offset, err2 := strconv.ParseUint(fields[1], 10, 63)
	r.value, err = hex.AppendDecode(r.value[:0], []byte(fields[2]))
	t := r.held[int32(partition)]
	switch {
	case err1 != nil || err2 != nil || err != nil:
		if ctx.Err() != nil { // it was killed in the middle of the line
			return "", nil
		}
		return "", fmt.Errorf("%w: write %s PARTITION OFFSET VALUE, with the value in hexadecimal", ErrContract, verb)
	case t == nil:
		return "", fmt.Errorf("%w: it has not printed that partition %d was assigned to it", ErrContract, partition)
	case verb != "apply" && r.Guard != NoGuard:
		return "", fmt.Errorf("%w: app.guard can only turn away a record that waits for the reply to apply", ErrContract)
	}
	record, flags, intact := history.ReadStamp(r.value, r.run)
	b := history.Batch{Records: []history.Record{record}, Head: history.Head{
		Outcome: history.Applied, Flags: flags, Partition: int32(partition), Lease: t.ID, Offset: int64(offset),
	}}
	if intact = intact && int(record.Entity) < r.entities; !intact && ctx.Err() != nil {
		return "", nil
	}

	r.owners.Lock()
	if verb != "apply" && !t.Unwaited {
		t.Unwaited = true
		r.Event(history.Event{Lease: &t.Lease})
	}
	t.late = t.late || t.contested
	r.markOverlap(t)
	r.owners.Unlock()

	// Its own time is out of sight. It counts as busy for as long as this record was there to be had.
	r.inHand.Add(1)
	defer r.inHand.Add(-1)
	r.use.begin(max(r.last, min(record.Due, r.Clock.Now())))
	refused := r.use.refused.Load()
	switch {
	case !intact:
		b.Outcome = history.Damaged
	case verb == "ignored":
		b.Outcome = history.TurnedAway
	}
	if verb == "apply" && intact {
		r.workers[0].handle(ctx, &b)
	} else {
		r.settle(b.Head, b.Records, &r.use)
		r.workers[0].pod.slip()
	}
	r.last = r.Clock.Now()
	r.use.end(r.last)
	switch {
	case verb != "apply":
		return "", nil
	case r.use.refused.Load() != refused:
		return fmt.Sprintf("skip %d %d\n", partition, offset), nil
	}
	return fmt.Sprintf("ok %d %d\n", partition, offset), nil
}
