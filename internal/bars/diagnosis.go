package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/measure"
	runner "github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
)

// plant draws a scenario that has one cause of lag, at a size, rate and partition count of its own.
func plant(cause string, rng *rand.Rand) []string {
	between := func(least, most float64) float64 { return least + rng.Float64()*(most-least) }
	members := 2 + rng.IntN(4)
	partitions := members * (1 + rng.IntN(5))
	rate := between(200, 1000)
	var words []string
	set := func(format string, args ...any) { words = append(words, fmt.Sprintf(format, args...)) }
	// load makes each consumer busy for the given share of its time, if traffic is even.
	load := func(share float64) { set("app.handler=%.0fus", 1e6*share*float64(members)/rate) }
	either := func(n int) int { return rng.IntN(n) }

	set("duration=%.0fs", between(9, 13))
	set("workload.size=%d", 50+rng.IntN(1500))
	set("workload.entities=%d", 2000+rng.IntN(50_000))
	set("workload.skew=uniform")
	set("app.commit=%s", []string{"after", "after", "auto"}[either(3)])
	load(between(0.05, 0.4))

	switch cause {
	case measure.Healthy:
		if either(2) == 0 {
			load(between(0.02, 0.12))
			set("workload.skew=zipf(%.2f)", between(0.5, 1.2))
		}
	case measure.SlowConsumer:
		load(between(1.35, 3))
	case measure.HotPartition:
		members += 3
		partitions = members * (1 + rng.IntN(2))
		if hot := between(0.4, 0.8); either(3) > 0 {
			set("workload.entities=1000")
			set("workload.skew=hot(0.1%%, %.0f%%)", 100*hot)
			set("app.handler=%.0fus", 1e6*between(1.35, 1.9)/(hot*rate))
		} else {
			members += 5
			partitions = members
			set("workload.key=event-type")
			set("app.handler=%.0fus", 1e6*between(1.4, 2)/(0.4*rate))
		}
	case measure.Rebalancing:
		switch either(3) {
		case 0:
			set("restart-consumer@1s,target=random,for=%.0fms,every=%.0fms", between(100, 900), between(1500, 3500))
		case 1:
			set("crash-consumer@%.0fms,for=%.0fms", between(1000, 3000), between(200, 3000))
		default:
			partitions, rate = members, between(40, 80)*float64(members)
			set("app.commit=after")
			set("app.handler=%.0fus", between(4000, 6000))
			set("workload.backlog=%d", 800*members)
			set([]string{"app.liveness=%.0fms", "consumer.max.poll.interval.ms=%.0f"}[either(2)], between(800, 1500))
		}
	case measure.StuckConsumer:
		set("stall-handler@%.0fms,target=random,for=%.0fms", between(1500, 4000), between(2500, 9000))
	case measure.Burst:
		load(between(0.25, 0.4))
		return append(words, fmt.Sprintf("workload.rate=burst(%.0f, %.0f, %.0fms, %.0fms)", rate, rate*between(8, 11), between(1500, 2500), between(1200, 1800)),
			"duration=13s", fmt.Sprint("app.members=", members), fmt.Sprint("topic.partitions=", partitions))
	case measure.IdleConsumers:
		partitions = members
		set("app.concurrency=%d", 2+rng.IntN(3))
	case measure.SlowDependency:
		capacity := 1 + rng.IntN(3)
		members = capacity * (3 + rng.IntN(2))
		partitions = members * (1 + rng.IntN(2))
		set("app.handler=100us")
		set("app.dependency={time: %.0fus, capacity: %d, limit: %d}", 1e6*between(0.7, 0.95)*float64(capacity)/rate, capacity, either(2)*(members-1))
		set("producer.linger.ms=%.0f", between(30, 80))
	case measure.FailingHandler:
		failing := between(0.03, 0.3)
		set("app.failure={rate: %.0f%%, backoff: %.0fms}", 100*failing, 1e3*between(1.3, 3)*float64(members)/rate*(1-failing)/failing)
	case measure.BrokerUnavailable:
		set("duration=17s")
		set("%s-broker@%.0fms,for=%.0fms", []string{"kill", "pause", "isolate"}[either(3)], between(2000, 4000), between(5000, 10_000))
	}
	return append(words, fmt.Sprintf("workload.rate=%.0f", rate), fmt.Sprint("app.members=", members), fmt.Sprint("topic.partitions=", partitions))
}

// diagnosis plants each cause in turn, and sets the main cause that was named against it. The bar is
// 95% right, and no healthy run called anything else.
func diagnosis(ctx context.Context, l *lab.Lab, o options) error {
	causes := slices.DeleteFunc(measure.Causes(), func(c string) bool {
		return !o.wants(c) || (l.Embedded && c == measure.BrokerUnavailable)
	})
	named := map[string]map[string]int{}
	var mu sync.Mutex
	var alone sync.RWMutex // a run that breaks a broker has the cluster to itself
	var runs errgroup.Group
	runs.SetLimit(o.parallel)
	for seed := o.first; seed < o.first+o.seeds; seed++ {
		cause := causes[seed%len(causes)]
		runs.Go(func() error {
			words := append(plant(cause, rand.New(rand.NewPCG(uint64(seed), 0))), "name="+cause, fmt.Sprint("seed=", seed), "drain=1s")
			s, err := l.Load(scenario.Input{}, words...)
			if err != nil {
				return err
			}
			hold := alone.RLocker()
			if lab.TouchesBrokers(s) {
				hold = &alone
			}
			hold.Lock()
			trial, err := l.Run(ctx, s, runner.Options{})
			if hold.Unlock(); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			if named[cause] == nil {
				named[cause] = map[string]int{}
			}
			if named[cause][trial.Lag.Causes[0]]++; trial.Lag.Causes[0] == cause {
				return nil
			}
			logf("seed %d: %v for %s", seed, trial.Lag.Causes, strings.Join(words, " "))
			return l.Keep(trial)
		})
	}
	if err := runs.Wait(); err != nil {
		return err
	}

	header("Planted", "Runs", "Named rightly", "Named instead")
	wrong, falseAlarms := 0, 0
	for _, planted := range causes {
		total, instead := 0, []string{}
		for _, got := range measure.Causes() {
			n := named[planted][got]
			if total += n; n > 0 && got != planted {
				wrong, instead = wrong+n, append(instead, fmt.Sprintf("`%s` %d", got, n))
			}
		}
		if planted == measure.Healthy {
			falseAlarms = total - named[planted][planted]
		}
		row("`"+planted+"`", fmt.Sprint(total), fmt.Sprint(named[planted][planted]), strings.Join(instead, ", "))
	}
	return missed(max(falseAlarms, wrong-o.seeds/20))
}
