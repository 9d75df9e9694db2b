package produce

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// Command is a producer of the user's own. docs/own-producer.md has its contract.
type Command struct {
	Args       []string
	Properties map[string]string
}

// command feeds records to a process and reads back their outcomes.
type command struct {
	Config
	process *exec.Cmd
	stdin   io.WriteCloser
	stderr  lastLines
	line    []byte
	ready   chan struct{}
	exited  chan struct{}
	broken  error // set before exited is closed

	mu      sync.Mutex
	nextID  uint64
	waiting map[uint64]sent
}

type sent struct {
	history.Record
	flags history.Flags
}

// NewCommand starts the user's producer and waits until it says that it is ready.
func NewCommand(ctx context.Context, c Config, user Command) (Producer, error) {
	p := &command{Config: c, ready: make(chan struct{}), exited: make(chan struct{}), waiting: map[uint64]sent{}}
	var properties strings.Builder
	for _, name := range slices.Sorted(maps.Keys(user.Properties)) {
		properties.WriteString(name + "=" + user.Properties[name] + "\n")
	}
	p.process = exec.Command(user.Args[0], user.Args[1:]...)
	p.process.Env = append(os.Environ(), "ORDERBENCH_BROKERS="+strings.Join(c.Seeds, ","),
		"ORDERBENCH_TOPIC="+c.Topic, "ORDERBENCH_PROPERTIES="+properties.String())
	stdout, sink := io.Pipe()
	p.process.Stdout, p.process.Stderr, p.process.WaitDelay = sink, &p.stderr, time.Second
	var err error
	if p.stdin, err = p.process.StdinPipe(); err == nil {
		err = p.process.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("workload.command: %w", err)
	}
	go func() { sink.CloseWithError(p.process.Wait()) }()
	go p.listen(stdout)

	select {
	case <-p.ready:
		return p, nil
	case <-p.exited:
		return nil, p.failure("ended before it printed \"ready\"")
	case <-ctx.Done():
		p.kill()
		return nil, p.failure("did not print \"ready\"")
	}
}

// listen reads outcomes until the process ends. Other lines, such as its logging, are passed over.
func (p *command) listen(stdout *io.PipeReader) {
	defer close(p.exited)
	defer stdout.Close()
	defer func() { _ = p.process.Process.Kill() }() // if it broke the contract; otherwise it has ended
	ready := sync.OnceFunc(func() { close(p.ready) })
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<20)
	for p.broken == nil && lines.Scan() {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(lines.Text()), " "); verb {
		case "ready":
			ready()
		case "acked", "failed":
			if !p.outcome(verb == "acked", rest) {
				p.broken = fmt.Errorf("its line %.80q is not the first outcome of a record it was given", lines.Text())
			}
		}
	}
	if p.broken == nil {
		p.broken = lines.Err()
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

	defer context.AfterFunc(ctx, func() { _ = p.stdin.Close() })() // ends a write that is stuck
	if _, err := p.stdin.Write(p.line); err != nil && ctx.Err() == nil {
		p.awaitExit()
		return p.failure("stopped reading records")
	}
	return ctx.Err()
}

func (p *command) Flush(ctx context.Context) error {
	for {
		select {
		case <-p.exited:
			if p.unanswered() > 0 {
				return p.failure(fmt.Sprintf("ended without the outcome of %d records", p.unanswered()))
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
	_ = p.stdin.Close() // it may be closed already
	clean := p.awaitExit()
	for _, id := range slices.Sorted(maps.Keys(p.waiting)) {
		p.recordUnplaced(history.Unknown, []history.Record{p.waiting[id].Record}, p.waiting[id].flags)
	}
	if clean && p.broken != nil {
		return p.failure("failed")
	}
	return nil
}

// awaitExit gives the process a few seconds to end, and reports whether it did so by itself.
func (p *command) awaitExit() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(5 * time.Second):
		p.kill()
		return false
	}
}

func (p *command) kill() {
	_ = p.process.Process.Kill() // it may have ended just now
	<-p.exited
}

func (p *command) failure(what string) error {
	text := "workload.command " + what
	if p.broken != nil {
		text += ": " + p.broken.Error()
	}
	if said := p.stderr.String(); said != "" {
		text += "; its last words:\n" + said
	}
	return errors.New(text)
}

// lastLines keeps the end of what is written to it.
type lastLines struct {
	mu   sync.Mutex
	text []byte
}

func (l *lastLines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-1000):]
	return len(p), nil
}

func (l *lastLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(string(l.text))
}
