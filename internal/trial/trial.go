// Package trial is one scenario from start to verdict: it runs it, judges the history, and keeps all
// three side by side in a directory.
package trial

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// ResultFile is what a saved run calls its result.
const ResultFile = "result.json"

// Run saves a run in o.Dir. If the harness fails after the load has begun, there is a result as well
// as an error; if it fails before, nothing is left in the directory. If there is a release, it is
// called once the cluster is no longer needed, so that the check has the machine to itself.
func Run(ctx context.Context, s *scenario.Scenario, c *cluster.Cluster, o run.Options, release func(recorded bool) error) (*reports.Result, error) {
	saved, failure := record(ctx, s, c, o)
	if release != nil {
		failure = errors.Join(failure, release(saved != nil))
	}
	if saved == nil {
		return nil, failure
	}
	o.Observer.Phase("check")
	debug.FreeOSMemory() // or the load's buffers would add to the checker's tables
	result := judge.Judge(&saved.Run, saved, check.AllEntities)
	if ctx.Err() != nil {
		judge.Withhold(result, "the run was interrupted as it ended")
	} else if failure != nil {
		judge.Withhold(result, "the harness failed as the run ended")
	}
	var document bytes.Buffer
	err := result.WriteJSON(&document)
	if err == nil {
		err = Create(filepath.Join(o.Dir, ResultFile), document.Bytes())
	}
	if err != nil {
		judge.Withhold(result, "the result could not be saved")
	}
	return result, errors.Join(failure, err)
}

func record(ctx context.Context, s *scenario.Scenario, c *cluster.Cluster, o run.Options) (*history.Saved, error) {
	s, err := s.On(c.Brokers)
	if err != nil {
		return nil, err
	}
	text, err := s.YAML()
	if err == nil {
		err = os.MkdirAll(o.Dir, 0o755)
	}
	if err == nil {
		err = Create(filepath.Join(o.Dir, scenario.FileName), text)
	}
	if err != nil {
		return nil, err
	}

	failure := s.RedactError(run.Run(ctx, s, c, o))
	saved, err := history.Open(o.Dir)
	if err != nil || (failure != nil && saved.Load.Start == 0) {
		return nil, errors.Join(failure, history.Remove(o.Dir), os.Remove(filepath.Join(o.Dir, scenario.FileName)))
	}
	return saved, failure
}

// Open judges a saved run afresh. Its result.json is never trusted.
func Open(dir string) (*reports.Result, error) {
	saved, err := history.Open(dir)
	if err != nil {
		return nil, err
	}
	return judge.Judge(&saved.Run, saved, check.AllEntities), nil
}

// Create writes a file that must not exist yet.
func Create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // half a document would mislead
	}
	return nil
}
