package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/stats"
	"github.com/orderbench/orderbench/reports"
)

// soak runs --chaos for a long time, and watches the command through its own metrics. The bar is a
// pass, with memory and goroutines in the last quarter of the load no higher than in the second.
func soak(ctx context.Context, _ *lab.Lab, o options) error {
	const address = "127.0.0.1:19464"
	type gauge struct {
		name, label string
		unit, slack float64
		quarters    [4][]float64
	}
	gauges := []*gauge{
		{name: "Resident memory, MB", label: "process_resident_memory_bytes", unit: 1e6, slack: 10},
		{name: "Heap, MB", label: "go_memstats_heap_alloc_bytes", unit: 1e6, slack: 10},
		{name: "Goroutines", label: "go_goroutines", unit: 1, slack: 5},
	}
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for client.Sleep(watching, 2*time.Second) {
			reply, err := (&http.Client{Timeout: time.Second}).Get("http://" + address + "/metrics")
			if err != nil {
				continue
			}
			text, _ := io.ReadAll(reply.Body) // a short read has none of the later lines
			_ = reply.Body.Close()
			if quarter := int(4 * figureAfter(text, "orderbench_load_elapsed_seconds") / o.length.Seconds()); quarter < 4 && figureAfter(text, `orderbench_phase{phase="load"}`) == 1 {
				for _, g := range gauges {
					g.quarters[quarter] = append(g.quarters[quarter], figureAfter(text, g.label)/g.unit)
				}
			}
		}
	})
	args := []string{"run", "--chaos", "--set=app.guard=version", "--fresh", "--duration", o.length.String(), fmt.Sprint("--seed=", o.first), "--metrics", address, "--format=json"}
	if o.keep != "" {
		args = append(args, "--out", o.keep)
	}
	used, out, err := timed(ctx, 0, program, args...)
	stop()
	watcher.Wait()

	header("Median", "First quarter", "Second", "Third", "Last")
	misses := 0
	for _, g := range gauges {
		cells := []string{g.name}
		for _, samples := range g.quarters {
			if len(samples) == 0 {
				return errors.Join(err, errors.New("the metrics did not cover the load"))
			}
			cells = append(cells, fmt.Sprintf("%.0f", stats.Median(samples)))
		}
		if row(cells...); stats.Median(g.quarters[3]) > 1.1*stats.Median(g.quarters[1])+g.slack {
			misses++
		}
	}
	var r reports.Result
	if err = cmp.Or(err, json.Unmarshal(out, &r)); err == nil {
		fmt.Printf("\n%s Peak memory %.0f MB.\n", r.Summary, used.peak/1e6)
	}
	return errors.Join(err, missed(misses))
}
