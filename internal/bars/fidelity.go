package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/props"
	runner "github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/testcontainers"
)

// producerFindings are those that a producer can cause.
var producerFindings = []string{"lost", "undelivered", "corrupt", "duplicated", "reordered_in_log", "split"}

type configuration struct {
	name, properties string
	possible         string // the findings that the real clients' rules allow
}

var configurations = []configuration{
	{"idempotent", "enable.idempotence=true", ""},
	{"5 in flight", "enable.idempotence=false max.in.flight.requests.per.connection=5", "duplicated reordered_in_log"},
	{"1 in flight", "enable.idempotence=false max.in.flight.requests.per.connection=1", "duplicated"},
	{"acks=1", "acks=1", "lost duplicated reordered_in_log"},
}

type nodeAction = func(*testcontainers.Cluster, context.Context, int32) error

type brokerFault struct {
	name         string
	impair, mend nodeAction
	lasts, load  time.Duration
}

var brokerFaults = []brokerFault{
	{"stop", (*testcontainers.Cluster).Stop, (*testcontainers.Cluster).Start, time.Second, 11 * time.Second},
	{"kill", (*testcontainers.Cluster).Kill, (*testcontainers.Cluster).Start, 8 * time.Second, 16 * time.Second},
	{"pause", (*testcontainers.Cluster).Pause, (*testcontainers.Cluster).Resume, 12 * time.Second, 19 * time.Second},
}

// arm is one producer in one cell of the table.
type arm struct {
	client string
	config configuration
	real   bool
}

// fidelity sets each real client beside its imitation. The arms of one round run at once, each on a
// topic of its own, so that the very same broker failure hits them all.
func fidelity(ctx context.Context, l *lab.Lab, o options) error {
	header("Client", "Producer", "Fault", "Real client", "Imitation")
	misses := 0
	for _, name := range []string{"java", "librdkafka"} {
		for _, fault := range brokerFaults {
			if !o.wants(name) && !o.wants(name+"-"+fault.name) {
				continue
			}
			seen := map[arm]map[string]int{} // in how many seeds each finding showed
			for _, config := range configurations {
				seen[arm{name, config, true}], seen[arm{name, config, false}] = map[string]int{}, map[string]int{}
			}
			for seed := o.first; seed < o.first+o.seeds; seed++ {
				if err := round(ctx, l, seed, fault, seen); err != nil {
					return fmt.Errorf("%s, %s, seed %d: %w", name, fault.name, seed, err)
				}
			}
			for _, config := range configurations {
				real, imitation := seen[arm{name, config, true}], seen[arm{name, config, false}]
				row(name, config.name, fault.name, describe(real), describe(imitation))
				for _, f := range producerFindings {
					if (2*real[f] > o.seeds && imitation[f] == 0) || (imitation[f] > 0 && !slices.Contains(strings.Fields(config.possible), f)) {
						misses++
						logf("%s, %s, %s: %s in %d real runs and %d imitated", name, config.name, fault.name, f, real[f], imitation[f])
					}
				}
			}
		}
	}
	return missed(misses)
}

func describe(seeds map[string]int) string {
	var parts []string
	for _, f := range producerFindings {
		if seeds[f] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", f, seeds[f]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "clean")
}

// startLine holds each run at the start of its load until all have got there.
type startLine struct {
	lab.Quiet
	arrive func()
	all    *sync.WaitGroup
}

func (s startLine) Phase(name string) {
	if name == "load" {
		s.arrive()
		s.all.Wait()
	}
}

func round(ctx context.Context, l *lab.Lab, seed int, fault brokerFault, seen map[arm]map[string]int) error {
	var runs errgroup.Group
	var ready sync.WaitGroup
	scenarios := map[arm]*scenario.Scenario{}
	var last *scenario.Scenario
	for a := range seen {
		var err error
		if last, err = a.scenario(l, seed, fault); err != nil {
			return err
		}
		scenarios[a] = last
	}
	c, err := l.Cluster(ctx, last)
	if err != nil {
		return err
	}

	ready.Add(len(scenarios))
	for a, s := range scenarios {
		runs.Go(func() error {
			line := startLine{arrive: sync.OnceFunc(ready.Done), all: &ready}
			defer line.arrive()
			trial, err := l.Run(ctx, s, runner.Options{Observer: line})
			if err == nil && len(trial.Premises) > 0 {
				err = errors.Join(fmt.Errorf("%v: %v", a, trial.Premises), l.Keep(trial))
			}
			for _, f := range producerFindings {
				if err == nil && trial.Findings[f].Count > 0 {
					seen[a][f]++
				}
			}
			return err
		})
	}
	ready.Wait()
	victim := int32(1 + seed%c.Brokers) // it leads a third of every topic
	client.Sleep(ctx, 4*time.Second)
	err = fault.impair(c.Nodes, ctx, victim)
	client.Sleep(ctx, fault.lasts)
	return errors.Join(err, fault.mend(c.Nodes, ctx, victim), runs.Wait())
}

func (a arm) scenario(l *lab.Lab, seed int, fault brokerFault) (*scenario.Scenario, error) {
	words := []string{
		fmt.Sprint("seed=", seed), fmt.Sprint("duration=", fault.load), "client=" + a.client, "topic.partitions=6",
		"workload.rate=1000", "workload.entities=100", "workload.size=100", "workload.skew=uniform",
		// Only the log matters here, so the application costs as little as it can.
		"app.members=1", "app.handler=0s", "app.commit=auto", "consumer.auto.commit.interval.ms=500", "consumer.fetch.min.bytes=1000000",
	}
	for property := range strings.FieldsSeq(a.config.properties) {
		words = append(words, "producer."+property)
	}
	if a.real {
		command, err := lab.RealClient(".", a.client, props.ProducerRole)
		if err != nil {
			return nil, err
		}
		words = append(words, "workload.command="+command)
	}
	return l.Load(scenario.Input{}, words...)
}
