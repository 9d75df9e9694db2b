// Package child runs a program of the user's that talks to the harness in lines of text.
package child

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Command is a program, and what it is told of the run.
type Command struct {
	Key        string // the scenario key that named it, for messages
	Args       []string
	Brokers    []string
	Topic      string
	Properties map[string]string
	Env        []string // further NAME=value
}

// Process is a running command, and any processes that it starts.
type Process struct {
	In io.WriteCloser
	// Ended is closed once the process has gone and every line has been heard.
	Ended chan struct{}

	key    string
	stdout *os.File
	cmd    *exec.Cmd
	stderr tail
	broken error

	mu   sync.Mutex
	gone bool // its id may now be another's
}

// maxLine has room for the largest value, in hexadecimal.
const maxLine = 129 << 20

// Start starts a command, and gives hear the first word and the rest of each line that it prints. If
// hear fails, the process is killed.
func Start(c Command, hear func(p *Process, verb, rest string) error) (*Process, error) {
	var properties strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.Properties)) {
		properties.WriteString(name + "=" + strings.NewReplacer("\n", " ", "\r", " ", "\x00", "").Replace(c.Properties[name]) + "\n")
	}
	p := &Process{key: c.Key, Ended: make(chan struct{}), cmd: exec.Command(c.Args[0], c.Args[1:]...)}
	p.cmd.Env = slices.Concat(os.Environ(), c.Env, []string{
		"ORDERBENCH_BROKERS=" + strings.Join(c.Brokers, ","), "ORDERBENCH_TOPIC=" + c.Topic, "ORDERBENCH_PROPERTIES=" + properties.String(),
	})
	stdout, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer sink.Close()
	p.stdout = stdout
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay, p.cmd.SysProcAttr = sink, &p.stderr, time.Second, attributes()
	if p.In, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", c.Key, err), stdout.Close())
	}
	go func() {
		defer close(p.Ended)
		defer stdout.Close()
		lines := bufio.NewScanner(stdout)
		lines.Buffer(make([]byte, 64<<10), maxLine)
		var err error
		for err == nil && lines.Scan() {
			verb, rest, _ := strings.Cut(strings.TrimSpace(lines.Text()), " ")
			if err = hear(p, verb, rest); err != nil {
				err = fmt.Errorf("its line %.80q %w", lines.Text(), err)
			}
		}
		if err = cmp.Or(err, lines.Err()); err != nil {
			p.Kill()
		}
		p.broken = cmp.Or(err, p.reap())
	}()
	return p, nil
}

// reap comes after the end of the output, and not of the process: a wrapper script may end at once
// on SIGTERM while the program behind it is still finishing.
func (p *Process) reap() error {
	defer time.AfterFunc(5*time.Second, p.Kill).Stop()
	err := p.cmd.Wait()
	p.Kill() // whatever else it started
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gone = true
	return err
}

func (p *Process) signal(s syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.gone {
		_ = signalGroup(p.cmd.Process, s) // it may have ended just now
	}
}

// Kill ends the process at once. What it has printed is still heard, but a descendant that has left
// its group cannot keep the output open for long.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	_ = p.stdout.SetReadDeadline(time.Now().Add(5 * time.Second)) // it may be closed already
}

// Terminate asks the process to finish, as an orchestrator does.
func (p *Process) Terminate() { p.signal(syscall.SIGTERM) }

// Freeze suspends the process until thaw is called.
func (p *Process) Freeze() (thaw func()) {
	p.signal(stopSignal)
	return func() { p.signal(continueSignal) }
}

// Err is why a process that has ended did not end well, or nil.
func (p *Process) Err() error { return p.broken }

// Failure is an error about a process that has ended, with the end of its standard error.
func (p *Process) Failure(what string) error {
	if p.broken != nil {
		return fmt.Errorf("%s %s: %w%s", p.key, what, p.broken, p.LastWords())
	}
	return errors.New(p.key + " " + what + p.LastWords())
}

// LastWords is the end of the process's standard error so far, as the end of a sentence.
func (p *Process) LastWords() string {
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	if said := bytes.TrimSpace(p.stderr.text); len(said) > 0 {
		return "; its last words:\n" + string(said)
	}
	return ""
}

// tail keeps the last whole lines written to it. Part of a line could be part of a secret, which
// would then not be recognised.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool // the line being written has lost its start
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 4000
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.text = append(t.text, p...); t.cut || len(t.text) > most; {
		var found bool
		if _, t.text, found = bytes.Cut(t.text, []byte("\n")); !found {
			t.cut = true
			break
		}
		t.cut = false
	}
	return len(p), nil
}
