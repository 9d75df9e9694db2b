package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/orderbench/orderbench/internal/client"
)

// watcher is a standard error that calls a function with each line.
type watcher func(line string)

func (w watcher) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

func TestAnInterruptAtAnyPhaseNeverPasses(t *testing.T) {
	t.Parallel()
	for _, phase := range []string{"start the embedded cluster", "set up", "load", "flush", "settle", "drain", "audit", "tear down", "check"} {
		t.Run(phase, func(t *testing.T) {
			t.Parallel()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			out := filepath.Join(t.TempDir(), "run")
			var stdout bytes.Buffer
			code := execute(ctx, strings.Fields(quick+"--format json --out "+out), nil, &stdout, watcher(func(line string) {
				if strings.HasSuffix(line, "s  "+phase+"\n") {
					interrupt()
				}
			}))
			saved, _ := os.ReadFile(filepath.Join(out, "result.json")) // there is none before the load
			if code != exitInconclusive || string(saved) != stdout.String() {
				t.Fatalf("exit %d, having printed %.200s and saved %.200s", code, &stdout, saved)
			}
			if len(saved) > 0 {
				says(t, string(saved), `"verdict": "inconclusive", "reasons"`, "interrupted")
				orderbench(t, 0, "report "+out)
			}
		})
	}
}

func TestMetricsFollowTheRun(t *testing.T) {
	t.Parallel()
	var address, page string
	code := execute(t.Context(), strings.Fields(quick+"--duration 3s --metrics :0 --fault delay@0s,for=200ms,by=5ms"), nil, io.Discard, watcher(func(line string) {
		if _, at, ok := strings.Cut(line, "metrics at "); ok {
			address = strings.TrimSpace(at)
		} else if strings.HasSuffix(line, "s  audit\n") {
			reply, err := http.Get(address)
			must(t, err)
			defer reply.Body.Close()
			text, err := io.ReadAll(reply.Body)
			must(t, err)
			page = string(text)
		}
	}))
	if code != 0 || !strings.HasPrefix(address, "http://127.0.0.1:") || strings.Contains(page, "records_acked_total 0\n") {
		t.Errorf("exit %d, at %s:\n%s", code, address, page)
	}
	says(t, page, `orderbench_phase{phase="audit"} 1`, "orderbench_faults_total 1", "orderbench_records_acked_total", "go_goroutines")
}

// It is not parallel, so that the goroutines are this test's alone.
func TestARunLeavesNoGoroutine(t *testing.T) {
	ours := func() (left []string) {
		dump := make([]byte, 1<<22)
		for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
			if strings.Contains(stack, "orderbench/internal/") || strings.Contains(stack, "orderbench/chaos") || strings.Contains(stack, "franz-go") {
				left = append(left, stack)
			}
		}
		return left
	}
	orderbench(t, 0, quick+"--duration 3s --set consumer.session.timeout.ms=1000 --set consumer.heartbeat.interval.ms=100 "+
		"--fault crash-consumer@200ms,for=200ms --fault cut-connections@2s --fault restart-consumer@1s,for=100ms")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	for len(ours()) > 0 && client.Sleep(ctx, 20*time.Millisecond) {
	}
	if left := ours(); len(left) > 0 {
		t.Error(strings.Join(left, "\n\n"))
	}
}
