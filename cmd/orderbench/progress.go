package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/orderbench/orderbench/internal/metrics"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/reports"
)

// plainInterval is how often progress is a line of its own where it cannot be redrawn.
const plainInterval = 5 * time.Second

// progress shows a run as it goes: one live line on a terminal, and plain lines elsewhere.
type progress struct {
	out     io.Writer
	width   int // of the terminal; 0 if it is none
	began   time.Time
	metrics *metrics.Server // nil without --metrics

	mu      sync.Mutex
	phase   string
	printed time.Time
}

func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func wantsColour(w io.Writer) bool { return terminalWidth(w) > 0 && os.Getenv("NO_COLOR") == "" }

func newProgress(out io.Writer) *progress {
	return &progress{out: out, width: terminalWidth(out), began: time.Now()}
}

// show writes a line. A passing one gives way to the next, on a terminal.
func (p *progress) show(text string, passing bool) {
	line := fmt.Sprintf("%5.1fs  %s", time.Since(p.began).Seconds(), text)
	switch p.printed = time.Now(); {
	case p.width == 0:
		fmt.Fprintln(p.out, line)
	case passing:
		fmt.Fprintf(p.out, "\r%-*.*s", p.width-1, p.width-1, line)
	default:
		fmt.Fprintf(p.out, "\r%-*s\n", p.width-1, line)
	}
}

func (p *progress) Phase(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.phase = name; p.metrics != nil {
		p.metrics.Phase(name)
	}
	p.show(name, true)
}

func (p *progress) Event(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.show(text, false)
}

func (p *progress) Status(s run.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.metrics != nil {
		p.metrics.Status(s)
	}
	if p.width == 0 && time.Since(p.printed) < plainInterval {
		return
	}
	phase, lag := p.phase, "?"
	if phase == "load" && s.Length > 0 {
		phase += fmt.Sprintf(" %.0f/%.0fs", min(s.Elapsed, s.Length).Seconds(), s.Length.Seconds())
	}
	if s.Lag >= 0 {
		lag = reports.Number(s.Lag)
	}
	p.show(fmt.Sprintf("%s  sent %s  acked %s  handled %s  lag %s",
		phase, reports.Number(s.Sent), reports.Number(s.Acked), reports.Number(s.Handled), lag), true)
}

// clear takes the live line away before a report or an error.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width-1, "")
	}
}
