package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/scenario"
)

// bencher runs the built command against one real broker.
type bencher struct {
	ctx context.Context
	options
	lab    *lab.Lab
	plain  *scenario.Scenario
	broker *cluster.Cluster
	dir    string
	misses int
}

// bench measures what a run costs, beside Kafka's own tools.
func bench(ctx context.Context, l *lab.Lab, o options) (err error) {
	b := &bencher{ctx: ctx, options: o, lab: l}
	if b.plain, err = l.Load(scenario.Input{}, "cluster.brokers=1", "topic.partitions=6"); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "orderbench-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	header("Measure", "Measured", "Against", "Ratio", "Target", "Met")
	for _, part := range []struct {
		name    string
		measure func() error
	}{{"tools", b.tools}, {"cliffs", b.cliffs}, {"memory", b.memory}, {"offline", b.offline}, {"start", b.start}} {
		if !o.wants(part.name) {
			continue
		}
		if b.broker, err = l.Cluster(ctx, b.plain); err == nil {
			err = part.measure()
		}
		if err != nil {
			return err
		}
	}
	return missed(b.misses)
}

// compare prints a row whose figure may be at most so many times another.
func (b *bencher) compare(measure, unit string, ours, against, most float64) {
	b.explained(measure, unit, ours, against, most, "")
}

// explained is compare for a row that may go over for a known reason.
func (b *bencher) explained(measure, unit string, ours, against, most float64, because string) {
	met := "yes"
	if ours > most*against && because != "" {
		met = "no: " + because
	} else if ours > most*against {
		met = "no"
		b.misses++
	}
	figure := func(v float64) string {
		return strconv.FormatFloat(v, 'f', max(2-int(math.Log10(max(v, 1))), 0), 64) + " " + unit
	}
	row(measure, figure(ours), figure(against), fmt.Sprintf("%.2f", ours/against), fmt.Sprint(most), met)
}

// producerSettings are for both tools. Idempotence and acks=all are the Java client's defaults.
var producerSettings = []string{"batch.size=1000000", "linger.ms=10"}

// whole is a run with every check on, which must pass. Like ConsumerPerformance, its one consumer does
// nothing with a record, and commits on a timer.
func (b *bencher) whole(records int, more ...string) func() (cost, error) {
	args := []string{
		"run", "--cluster=external", "--brokers", b.broker.Bootstrap, "--max-rate=max", "--max-bytes=1TB", "--max-partitions=1000",
		"--rate=max", fmt.Sprint("--records=", records), "--size=100", "--skew=uniform", "--partitions=6", "--members=1",
		"--set=app.handler=0s", "--set=app.commit=auto", "--set=consumer.auto.commit.interval.ms=1000", "--set=topic.config.file.delete.delay.ms=0",
	}
	for _, setting := range producerSettings {
		args = append(args, "--set=producer."+setting)
	}
	return func() (cost, error) {
		c, _, err := timed(b.ctx, 0, program, append(args, more...)...)
		return c, err
	}
}

func (b *bencher) cliffs() error {
	const records, codec = 5_000_000, "--set=producer.compression.type="
	const bound = "the codec's own time"
	cases := []struct {
		name    string
		records int
		flags   string
		because string // it is known to cost more
	}{
		{"", records, "", ""},
		{"Zipf skew", records, "--skew=zipf(1.1)", ""},
		{"a million entities", records, "--entities=1000000", ""},
		{"200 partitions, and batches of 16 KiB", records, "--partitions=200 --set=producer.batch.size=16384", ""},
		{"200 partitions, and batches of 1 MB", records / 20, "--partitions=200", "32 such batches fill `buffer.memory`"},
		{"16 members", records, "--members=16", ""},
		{"snappy", records, codec + "snappy", ""},
		{"lz4", records, codec + "lz4", ""},
		{"zstd", records, codec + "zstd", bound},
		{"gzip", records, codec + "gzip", bound},
	}
	var arms []func() (cost, error)
	for _, c := range cases {
		arms = append(arms, b.whole(c.records, strings.Fields(c.flags)...))
	}
	costs, err := inTurn(b.seeds, arms...)
	for i := 1; i < len(costs); i++ {
		c := cases[i]
		b.explained("CPU with "+c.name+", against the plain case", "ns", float64(costs[i].cpu)/float64(c.records), float64(costs[0].cpu)/records, 2, c.because)
	}
	return err
}

func (b *bencher) memory() error {
	const mb, entities = 1e6, 10_000_000
	costs, err := inTurn(1, b.whole(2_000_000), b.whole(20_000_000), b.whole(20_000_000, fmt.Sprint("--entities=", entities)))
	if err != nil {
		return err
	}
	b.compare("Peak memory, 2 million records", "MB", costs[0].peak/mb, 150, 1)
	b.compare("Peak memory, 20 million records", "MB", costs[1].peak/mb, 150, 1)
	b.compare("Memory for each further entity, at 10 million", "B", (costs[2].peak-costs[1].peak)/(entities-10_000), 100, 1)
	return nil
}

// start sets the image against itself with no class-data archives, and with storage formatted by a
// JVM of default flags.
func (b *bencher) start() error {
	const plain = "localhost/orderbench-kafka-plain"
	build := exec.CommandContext(b.ctx, "docker", "build", "--quiet", "--tag", plain, "-")
	build.Stdin = strings.NewReader("FROM " + b.broker.Image + `
ENV ARCHIVE_FLAG=-Dunused
USER root
RUN sed -i s/-XX:TieredStopAtLevel=1// /etc/kafka/docker/run
USER appuser`)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	defer func() { _ = exec.Command("docker", "rmi", plain).Run() }() // it shares every layer
	three, err := b.lab.Load(scenario.Input{})
	if err = errors.Join(err, b.lab.Idle()); err != nil {
		return err
	}
	ready := func(image string) func() (cost, error) {
		return func() (cost, error) {
			provider, err := cluster.NewProvider(b.ctx, cluster.Containers, image, func(string) {})
			if err != nil {
				return cost{}, err
			}
			began := time.Now()
			c, err := provider.Start(b.ctx, three, false, func(string) {})
			if took := time.Since(began); err == nil {
				return cost{wall: took}, c.Close()
			}
			return cost{}, err
		}
	}
	costs, err := inTurn(b.seeds, ready(b.broker.Image), ready(plain))
	if err == nil {
		b.compare("Three brokers ready, against a plain JVM", "s", costs[0].wall.Seconds(), costs[1].wall.Seconds(), 0.6)
	}
	return err
}
