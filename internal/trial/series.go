package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// Series runs scenarios one after another, on one warm cluster for as long as they can share it.
type Series struct {
	cluster.Pool
	Version  string
	Observer run.Observer
}

// NewSeries starts no cluster until a run needs one. Close removes the last.
func NewSeries(p *cluster.Provider, version string, o run.Observer) *Series {
	return &Series{Pool: cluster.Pool{Provider: p, Starting: o.Phase}, Version: version, Observer: o}
}

// Run saves one run in dir. The brokers' logs are saved with it if it ends in an error, or in a
// result that unexpected, if given, reports true of. A cluster that may be unwell is not used again.
func (s *Series) Run(ctx context.Context, sc *scenario.Scenario, dir string, unexpected func(*reports.Result) bool) (*reports.Result, error) {
	c, err := s.Get(ctx, sc)
	if err != nil && ctx.Err() != nil {
		return nil, run.ErrInterrupted
	} else if err != nil {
		return nil, err
	}
	began := time.Now()
	result, err := Run(ctx, sc, c, run.Options{Dir: dir, Version: s.Version, Observer: s.Observer}, nil)
	if c.Nodes != nil && unexpected != nil && (err != nil || unexpected(result)) {
		err = errors.Join(err, saveLogs(c, sc, dir, began))
	}
	if err != nil || !result.Findings["lost"].Judged {
		s.Provider.Reuse = false
		err = errors.Join(err, s.Close())
	}
	return result, err
}

func saveLogs(c *cluster.Cluster, s *scenario.Scenario, dir string, since time.Time) error {
	const lines = 20_000
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	err := os.MkdirAll(dir, 0o755)
	for _, id := range c.Nodes.Nodes() {
		logs, failed := c.Nodes.Logs(ctx, id, since, lines)
		err = errors.Join(err, failed, Create(filepath.Join(dir, fmt.Sprintf("node-%d.log", id)), []byte(s.Redact(logs))))
	}
	return err
}

// Warm sends a real cluster a few seconds of the scenario's load and throws the run away, so that the
// first run that counts does not pay for the brokers' just-in-time compilation.
func (s *Series) Warm(ctx context.Context, sc *scenario.Scenario, dir string) error {
	if s.Provider.Kind != cluster.Containers {
		return nil
	}
	s.Observer.Event("warming the cluster")
	dir = filepath.Join(dir, "warm-up")
	_, err := s.Run(ctx, sc.Rehearsal(10*time.Second), dir, nil)
	return errors.Join(err, os.RemoveAll(dir))
}
