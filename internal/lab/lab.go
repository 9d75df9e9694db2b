// Package lab runs scenarios on one warm cluster for the project's own tests and measurements.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

// Lab is a cluster and somewhere to save runs. Runs that share a cluster may go at once.
type Lab struct {
	Embedded bool
	KeepIn   string // where Keep moves runs to

	dir  string
	mu   sync.Mutex
	pool cluster.Pool
}

// Open checks that the kind of cluster can be had. None starts until a run needs it.
func Open(ctx context.Context, kind string) (*Lab, error) {
	provider, err := cluster.NewProvider(ctx, kind, os.Getenv("ORDERBENCH_IMAGE"), func(string) {})
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "orderbench-lab-")
	return &Lab{Embedded: kind == cluster.Embedded, dir: dir, pool: cluster.Pool{Provider: provider, Starting: func(string) {}}}, err
}

// Close removes the cluster and every run that was not kept.
func (l *Lab) Close() error { return errors.Join(l.pool.Close(), os.RemoveAll(l.dir)) }

// Idle removes the cluster until a run needs one again.
func (l *Lab) Idle() error { return l.pool.Close() }

// Load builds a scenario from key=value overrides, and faults as --fault takes them.
func (l *Lab) Load(in scenario.Input, words ...string) (*scenario.Scenario, error) {
	in.Embedded, in.BuiltIn = l.Embedded, true
	for _, word := range words {
		if key, value, _ := strings.Cut(word, "="); strings.Contains(key, "@") {
			in.Faults = append(in.Faults, word)
		} else {
			in.Sets = append(in.Sets, scenario.Override{Flag: "lab", Key: key, Value: value})
		}
	}
	return scenario.Load(in)
}

// Cluster is the warm cluster, started or replaced to fit the scenario.
func (l *Lab) Cluster(ctx context.Context, s *scenario.Scenario) (*cluster.Cluster, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pool.Get(ctx, s)
}

// Trial is a finished run.
type Trial struct {
	*reports.Result
	Dir string
}

// Run runs a scenario. Of the options, only Keep and Observer are used.
func (l *Lab) Run(ctx context.Context, s *scenario.Scenario, o run.Options) (Trial, error) {
	c, err := l.Cluster(ctx, s)
	if err != nil {
		return Trial{}, err
	}
	if o.Dir, err = os.MkdirTemp(l.dir, fmt.Sprintf("%s-%d-", s.Name, s.Seed)); err != nil {
		return Trial{}, err
	}
	if o.Observer == nil {
		o.Observer = Quiet{}
	}
	result, err := trial.Run(ctx, s, c, o, nil)
	return Trial{result, o.Dir}, errors.Join(err, ctx.Err())
}

// Keep saves a run from Close, if KeepIn is set.
func (l *Lab) Keep(t Trial) error {
	if l.KeepIn == "" {
		return nil
	}
	return os.CopyFS(filepath.Join(l.KeepIn, filepath.Base(t.Dir)), os.DirFS(t.Dir))
}

// Quiet is an observer that shows nothing.
type Quiet struct{}

func (Quiet) Phase(string)      {}
func (Quiet) Event(string)      {}
func (Quiet) Status(run.Status) {}

// TouchesBrokers reports whether a scenario would disturb other runs on its cluster.
func TouchesBrokers(s *scenario.Scenario) bool {
	return slices.ContainsFunc(s.Faults, func(f chaos.Fault) bool {
		kind, _ := chaos.KindOf(f.Do)
		return kind.NeedsContainers()
	})
}

// RealClient is the command of an example on a real client, which make clients builds under the
// repository's root.
func RealClient(root, client string, role props.Role) (string, error) {
	built := filepath.Join(root, "bin", "clients")
	marker := filepath.Join(built, "python", "installed")
	command := []string{filepath.Join(built, "python", "bin", "python"), filepath.Join(root, "examples", "librdkafka", string(role)+".py")}
	if client == "java" {
		classes, class := filepath.Join(built, "java"), strings.ToUpper(string(role[:1]))+string(role[1:])
		marker = filepath.Join(classes, class+".class")
		// Quick to start and light on a machine that the brokers need.
		command = []string{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
			classes + string(filepath.ListSeparator) + filepath.Join(classes, "*"), class}
	}
	if _, err := os.Stat(marker); err != nil {
		return "", fmt.Errorf("the %s example is not built; run make clients", client)
	}
	return shellquote.Join(command...), nil
}
