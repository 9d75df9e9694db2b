// Command bars repeats, on real Kafka, the measurements that docs/evidence.md reports. Each prints a
// Markdown table and fails if the project's bar is not met. Run it from the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/lab"
)

type options struct {
	seeds, first, parallel int
	only, keep             string
	length                 time.Duration
	broken                 bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bars:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	bars := map[string]struct {
		measure func(context.Context, *lab.Lab, options) error
		seeds   int
	}{
		"catalogue": {catalogue, 5}, "chaos": {chaos, 20}, "fidelity": {fidelity, 5},
		"diagnosis": {diagnosis, 20}, "producers": {producers, 3}, "gate": {gate, 20}, "bench": {bench, 3}, "soak": {soak, 1},
	}
	if len(os.Args) < 2 || bars[os.Args[1]].measure == nil {
		return errors.New("name one of catalogue, chaos, fidelity, diagnosis, producers, gate, bench, soak")
	}
	bar := bars[os.Args[1]]
	var o options
	flags := flag.NewFlagSet(os.Args[1], flag.ExitOnError)
	flags.IntVar(&o.seeds, "seeds", bar.seeds, "how many seeds, or rounds")
	flags.IntVar(&o.first, "first", 1, "the first seed")
	flags.IntVar(&o.parallel, "parallel", 1, "runs at once, of those that leave the brokers alone")
	flags.StringVar(&o.only, "only", "", "comma-separated names of the rows to run")
	flags.BoolVar(&o.broken, "broken", false, "run only the broken form of catalogue entries")
	kind := flags.String("cluster", cluster.Containers, "containers or embedded")
	flags.DurationVar(&o.length, "length", 30*time.Minute, "of a soak")
	flags.StringVar(&o.keep, "keep", "", "save the runs that miss the bar in this directory")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this file")
	if err := flags.Parse(os.Args[2:]); err != nil {
		return err
	}

	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	l, err := lab.Open(ctx, *kind)
	if err != nil {
		return err
	}
	l.KeepIn = o.keep
	defer func() { err = errors.Join(err, l.Close()) }()
	return bar.measure(ctx, l, o)
}

func (o options) wants(name string) bool {
	return o.only == "" || strings.Contains(","+o.only+",", ","+name+",")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// missed is the error for a number of misses.
func missed(n int) error {
	if n == 0 {
		return nil
	}
	return fmt.Errorf("the bar was missed %d times", n)
}
