package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/metrics"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

// site is what a command needs before it starts a cluster.
type site struct {
	progress *progress
	provider *cluster.Provider
	dir      *outDir
}

// catchSignals is for commands that have something to tear down. From now on a signal only ends the
// command's context, however often it comes, and a closed pipe is only an error.
func catchSignals(cmd *cobra.Command) {
	ctx, _ := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE)
	cmd.SetContext(ctx)
}

// chooser picks the kind of cluster.
type chooser interface {
	provider(*cobra.Command, *progress) (*cluster.Provider, error)
}

// prepare checks that the machine can provide the cluster, and has room for each scenario.
func prepare(cmd *cobra.Command, w chooser, out string, scenarios ...*scenario.Scenario) (s *site, err error) {
	catchSignals(cmd)
	s = &site{progress: newProgress(cmd.ErrOrStderr())}
	if s.provider, err = w.provider(cmd, s.progress); err != nil {
		return nil, err
	}
	if s.dir, err = makeOutDir(out); err != nil {
		return nil, err
	}
	if flag := cmd.Flag("metrics"); flag != nil && flag.Changed {
		if s.progress.metrics, err = metrics.Serve(flag.Value.String()); err != nil {
			s.close()
			return nil, badInput(fmt.Errorf("--metrics: %w", err))
		}
		s.progress.Event("metrics at http://" + s.progress.metrics.Address + "/metrics")
	}
	for _, sc := range scenarios {
		if _, err := run.Fit(sc, s.provider.Room, s.dir.path); err != nil {
			s.close()
			return nil, badInput(err)
		}
	}
	return s, nil
}

func (s *site) series() *trial.Series { return trial.NewSeries(s.provider, buildVersion(), s.progress) }

// save keeps a report in the user's --out, in the formats that a CI job has a use for.
func (s *site) save(name string, r reports.Report) (err error) {
	s.progress.clear()
	if s.dir.temporary {
		return nil
	}
	for format, file := range map[string]string{"json": name + ".json", "markdown": name + ".md", "html": name + ".html", "junit": "junit.xml"} {
		var text bytes.Buffer
		err = errors.Join(err, reports.Write(&text, format, r, false), trial.Create(filepath.Join(s.dir.path, file), text.Bytes()))
	}
	return err
}

func (s *site) close() {
	s.progress.clear()
	s.dir.close()
	if s.progress.metrics != nil {
		s.progress.metrics.Close()
	}
}
