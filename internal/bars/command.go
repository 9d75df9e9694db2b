package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/stats"
)

// program is what make build makes.
const program = "bin/orderbench"

// cost is what one command took.
type cost struct {
	cpu, wall time.Duration
	peak      float64 // resident bytes
}

// timed runs a command that may exit with the given code, and returns its standard output.
func timed(ctx context.Context, code int, name string, args ...string) (c cost, out []byte, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.Cancel = &stdout, &stderr, func() error { return cmd.Process.Signal(os.Interrupt) }
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return c, nil, err
	}
	// The peak that wait reports includes this process's own, from before the exec.
	running, ended := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for client.Sleep(running, 20*time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // it may have ended
			c.peak = max(c.peak, 1024*figureAfter(status, "VmHWM:"))
		}
	})
	err = cmd.Wait()
	wall := time.Since(began)
	ended()
	watcher.Wait()
	if c.wall, c.cpu = wall, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(); cmd.ProcessState.ExitCode() != code {
		return c, nil, fmt.Errorf("%s %.200s: %w\n%s%.2000s", name, strings.Join(args, " "), cmp.Or(err, errors.New("exit 0")), &stderr, &stdout)
	}
	return c, stdout.Bytes(), nil
}

// figureAfter is the number that follows a label at the start of a line, or 0.
func figureAfter(text []byte, label string) (figure float64) {
	_, rest, _ := bytes.Cut(text, []byte("\n"+label))
	_, _ = fmt.Sscan(string(rest), &figure)
	return figure
}

// inTurn measures each arm once in each round, starting from another each time, and gives medians.
func inTurn(rounds int, arms ...func() (cost, error)) ([]cost, error) {
	cpu, wall, peak := make([][]float64, len(arms)), make([][]float64, len(arms)), make([][]float64, len(arms))
	for turn := range rounds * len(arms) {
		i := (turn + turn/len(arms)) % len(arms)
		c, err := arms[i]()
		if err != nil {
			return nil, err
		}
		cpu[i], wall[i], peak[i] = append(cpu[i], float64(c.cpu)), append(wall[i], float64(c.wall)), append(peak[i], c.peak)
	}
	medians := make([]cost, len(arms))
	for i := range medians {
		medians[i] = cost{time.Duration(stats.Median(cpu[i])), time.Duration(stats.Median(wall[i])), stats.Median(peak[i])}
	}
	return medians, nil
}
