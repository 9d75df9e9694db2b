// Package e2e tests orderbench on real Kafka in containers. With -short it does nothing. Without
// Docker it says so loudly, and in CI it fails.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

const root = "../.."

// program is the command, built once.
var program string

func inCI() bool { return os.Getenv("CI") != "" }

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	if _, err := cluster.NewProvider(context.Background(), cluster.Containers, os.Getenv("ORDERBENCH_IMAGE"), func(string) {}); err != nil {
		bar := strings.Repeat("!", 80)
		fmt.Printf("\n%s\nTHE TESTS ON REAL KAFKA DID NOT RUN\n%v\n%s\n\n", bar, err, bar)
		if inCI() {
			os.Exit(1)
		}
		return
	}
	dir, err := os.MkdirTemp("", "orderbench-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "orderbench")
	if out, err := exec.Command("go", "build", "-o", program, root+"/cmd/orderbench").CombinedOutput(); err != nil {
		panic(string(out))
	}
	m.Run()
}

// need stops a test whose tool is missing: a failure in CI, and a loud skip elsewhere.
func need(t *testing.T, err error) {
	t.Helper()
	if err != nil && inCI() {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("NOT RUN: %v (make setup installs everything)", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func realClient(t *testing.T, client string) string {
	t.Helper()
	command, err := lab.RealClient(root, client, props.ProducerRole)
	need(t, err)
	return "workload.command=" + command
}

// bench is a cluster that a test's subtests share.
type bench struct{ *lab.Lab }

func newBench(t *testing.T) bench {
	t.Helper()
	l, err := lab.Open(context.Background(), cluster.Containers)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return bench{l}
}

func (b bench) run(t *testing.T, words ...string) *reports.Result {
	t.Helper()
	return b.runFrom(t, scenario.Input{}, words...)
}

func (b bench) runFrom(t *testing.T, in scenario.Input, words ...string) *reports.Result {
	t.Helper()
	s, err := b.Load(in, words...)
	must(t, err)
	trial, err := b.Run(t.Context(), s, run.Options{})
	must(t, err)
	return trial.Result
}

func wantVerdict(t *testing.T, r *reports.Result, want reports.Verdict) {
	t.Helper()
	if r.Verdict != want {
		var report strings.Builder
		must(t, r.Document().WriteText(&report, false))
		t.Fatalf("the verdict is not %s:\n%s", want, &report)
	}
}

func wantFailure(t *testing.T, r *reports.Result, finding, cause string) {
	t.Helper()
	wantVerdict(t, r, reports.Fail)
	if f := r.Findings[finding]; f.Count == 0 || f.Causes[cause] != f.Count {
		t.Fatalf("%s is %d with causes %v, not all %s; the reasons are %v", finding, f.Count, f.Causes, cause, r.Reasons)
	}
}
