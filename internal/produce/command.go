package produce

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/child"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// command feeds records to a producer of the user's own, and reads back their outcomes.
// docs/own-producer.md has the contract.
type command struct {
	Config
	process *child.Process
	line    []byte

	mu      sync.Mutex
	nextID  uint64
	waiting map[uint64]sent
}

type sent struct {
	history.Record
	flags history.Flags
}

// NewCommand starts the user's producer and waits until it says that it is ready.
func NewCommand(ctx context.Context, c Config, user child.Command) (Producer, error) {
	p, ready := &command{Config: c, waiting: map[uint64]sent{}}, make(chan struct{})
	isReady := sync.OnceFunc(func() { close(ready) })
	var err error
	if p.process, err = child.Start(user, func(_ *child.Process, verb, rest string) error {
		if verb == "ready" {
			isReady()
		} else if (verb == "acked" || verb == "failed") && !p.outcome(verb == "acked", rest) {
			return errors.New("is not the first outcome of a record it was given")
		}
		return nil
	}); err != nil {
		return nil, err
	}
	select {
	case <-ready:
		return p, nil
	case <-p.process.Ended:
		return nil, p.process.Failure(`ended before it printed "ready"`)
	case <-ctx.Done():
		p.kill()
		return nil, p.process.Failure(`did not print "ready"`)
	}
}

// outcome reads "ID PARTITION OFFSET" for an acknowledged record, or "ID REASON" for a failed one.
// The client's word that a send failed does not prove that it never left, so that is Unknown.
func (p *command) outcome(acked bool, line string) bool {
	head := history.Head{Outcome: history.Unknown, Partition: history.Nowhere, Offset: history.Nowhere, At: p.Clock.Now()}
	number, rest, _ := strings.Cut(line, " ")
	id, err := strconv.ParseUint(number, 10, 64)
	if acked {
		partition, offset, _ := strings.Cut(rest, " ")
		n, err1 := strconv.ParseInt(partition, 10, 32)
		at, err2 := strconv.ParseInt(offset, 10, 64)
		if err1 != nil || err2 != nil || n < 0 || n >= history.MaxPartitions {
			return false
		}
		if head.Partition = int32(n); p.Props.Acks != 0 {
			head.Outcome, head.Offset = history.Acked, max(at, history.Nowhere)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s, ok := p.waiting[id]
	if err != nil || !ok {
		return false
	}
	if !acked {
		p.Complain(errors.New(rest))
	}
	delete(p.waiting, id)
	head.Flags = s.flags
	p.Record(&history.Batch{Head: head, Records: []history.Record{s.Record}})
	return true
}

func (p *command) Send(ctx context.Context, records []history.Record, flags history.Flags) error {
	var value []byte
	p.line = p.line[:0]
	p.mu.Lock()
	for _, r := range records {
		p.nextID++
		p.waiting[p.nextID] = sent{r, flags}
		value = p.AppendValue(value[:0], r, flags)
		p.line = append(strconv.AppendUint(p.line, p.nextID, 10), '\t')
		p.line = append(p.Content.AppendKey(p.line, r.Entity, r.Seq), '\t')
		p.line = append(hex.AppendEncode(p.line, value), '\n')
	}
	p.mu.Unlock()

	defer context.AfterFunc(ctx, func() { _ = p.process.In.Close() })() // ends a write that is stuck
	if _, err := p.process.In.Write(p.line); err != nil && ctx.Err() == nil {
		p.awaitExit()
		return p.process.Failure("stopped reading records")
	}
	return ctx.Err()
}

func (p *command) Flush(ctx context.Context) error {
	for {
		select {
		case <-p.process.Ended:
			if p.unanswered() > 0 {
				return p.process.Failure(fmt.Sprintf("ended without the outcome of %d records", p.unanswered()))
			}
		default:
		}
		if p.unanswered() == 0 || !client.Sleep(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
}

func (p *command) unanswered() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.waiting)
}

// Refresh does nothing: the user's client finds new partitions in its own time.
func (p *command) Refresh(context.Context, int) error { return nil }

func (p *command) Close() error {
	_ = p.process.In.Close() // it may be closed already
	clean := p.awaitExit()
	for _, id := range slices.Sorted(maps.Keys(p.waiting)) {
		p.recordUnplaced(history.Unknown, []history.Record{p.waiting[id].Record}, p.waiting[id].flags)
	}
	if clean && p.process.Err() != nil {
		return p.process.Failure("failed")
	}
	return nil
}

// awaitExit gives the process a few seconds to end, and reports whether it did so by itself.
func (p *command) awaitExit() bool {
	select {
	case <-p.process.Ended:
		return true
	case <-time.After(5 * time.Second):
		p.kill()
		return false
	}
}

func (p *command) kill() {
	p.process.Kill()
	<-p.process.Ended
}
