package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/produce"
	runner "github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/stats"
	"github.com/orderbench/orderbench/workloads"
)

// sendAll produces a scenario's records, and returns how many were acknowledged.
type sendAll func(context.Context, client.Target, *scenario.Scenario) (int64, error)

// producers sets orderbench's sender against the cheapest way to use franz-go's own, in CPU time of
// this process for each record, on one real broker. The bar is half the cost in the first case.
func producers(ctx context.Context, l *lab.Lab, o options) error {
	header("Value", "Batch", "Records", "orderbench, ns", "kgo.Produce, ns", "Ratio")
	misses := 0
	for i, c := range []struct{ size, batch, records int }{{100, 1_000_000, 10_000_000}, {1024, 1_000_000, 1_500_000}, {100, 16384, 5_000_000}} {
		if !o.wants(strconv.Itoa(i + 1)) {
			continue
		}
		s, err := l.Load(scenario.Input{}, "cluster.brokers=1", "topic.partitions=6", "workload.rate=max", "workload.skew=uniform",
			fmt.Sprint("records=", c.records), fmt.Sprint("workload.size=", c.size), fmt.Sprint("producer.batch.size=", c.batch), "producer.linger.ms=10")
		if err != nil {
			return err
		}
		var costs [2][]float64
		for round := range 2 * o.seeds {
			arm := (round + round/2) % 2 // each goes first in turn
			cost, err := timeProducer(ctx, l, s, []sendAll{sendOurs, sendFranz}[arm])
			if err != nil {
				return err
			}
			costs[arm] = append(costs[arm], cost)
		}
		ours, theirs := stats.Median(costs[0]), stats.Median(costs[1])
		row(fmt.Sprint(c.size, " B"), fmt.Sprint(c.batch, " B"), fmt.Sprint(c.records), fmt.Sprintf("%.0f", ours), fmt.Sprintf("%.0f", theirs), fmt.Sprintf("%.2f", theirs/ours))
		if i == 0 && theirs < 2*ours {
			misses++
		}
	}
	return missed(misses)
}

// withTopic gives fn a new topic on the scenario's cluster.
func withTopic(ctx context.Context, l *lab.Lab, s *scenario.Scenario, fn func(client.Target) error) error {
	c, err := l.Cluster(ctx, s)
	if err != nil {
		return err
	}
	target := client.Target{Seeds: c.Seeds, Topic: fmt.Sprint("bench-", time.Now().UnixNano())}
	admin, err := client.Connect(ctx, target, c.Brokers)
	if err != nil {
		return err
	}
	defer admin.Close()
	if err := admin.CreateTopic(ctx, target.Topic, s.Topic.Partitions, 1, map[string]string{"file.delete.delay.ms": "0"}); err != nil {
		return err
	}
	if err = client.Until(ctx, func(ctx context.Context) error { return admin.Healthy(ctx, s.Topic.Partitions) }); err == nil {
		err = fn(target)
	}
	return errors.Join(err, admin.Delete(ctx, target.Topic))
}

func timeProducer(ctx context.Context, l *lab.Lab, s *scenario.Scenario, send sendAll) (nanoseconds float64, err error) {
	err = withTopic(ctx, l, s, func(target client.Target) error {
		runtime.GC()
		before := runner.CPUTime()
		acked, err := send(ctx, target, s)
		if nanoseconds = float64(runner.CPUTime()-before) / float64(s.Records); err == nil && acked != s.Records {
			return fmt.Errorf("%d of %d records were acknowledged", acked, s.Records)
		}
		return err
	})
	return nanoseconds, err
}

// sendOurs does all that a run does to produce: it draws, keys, fills and stamps each record, and
// writes its outcome to a history.
func sendOurs(ctx context.Context, target client.Target, s *scenario.Scenario) (int64, error) {
	dir, err := os.MkdirTemp("", "orderbench-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	recorder, err := history.Create(dir, history.Header{})
	if err != nil {
		return 0, err
	}
	var acked atomic.Int64
	w, clock := s.Workload, history.Clock{Origin: time.Now()}
	p, err := produce.NewSender(ctx, produce.Config{
		Target: target, Props: s.Producer.Typed, Dial: target.Network().Dial, Clock: clock, Size: w.Size,
		Content: &workloads.Content{Key: w.Key, Compressible: w.Compressible}, Complain: func(err error) { logf("%v", err) },
		Record: func(b *history.Batch) {
			if recorder.Sends.Write(b); b.Outcome == history.Acked {
				acked.Add(int64(len(b.Records)))
			}
		},
	})
	if err != nil {
		return 0, err
	}
	stream, chunk := workloads.NewStreams(s.Seed, w.Entities, 1, w.Weights())[0], make([]history.Record, 250)
	for sent := int64(0); sent < s.Records && err == nil; sent += int64(len(chunk)) {
		now := clock.Now()
		for i := range chunk {
			chunk[i].Entity, chunk[i].Seq = stream.Next()
			chunk[i].Due = now
		}
		err = p.Send(ctx, chunk, 0)
	}
	err = errors.Join(err, p.Flush(ctx), p.Close(), recorder.Close())
	return acked.Load(), err
}

// sendFranz sends pooled records with no key and a counter for a value, and checks nothing.
func sendFranz(ctx context.Context, target client.Target, s *scenario.Scenario) (int64, error) {
	p := s.Producer.Typed
	cl, err := target.New(nil, kgo.DefaultProduceTopic(target.Topic), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerLinger(p.Linger), kgo.ProducerBatchMaxBytes(int32(p.BatchBytes)), kgo.MaxBufferedRecords(p.BufferBytes/s.Workload.Size))
	if err != nil {
		return 0, err
	}
	defer cl.Close()
	pool := sync.Pool{New: func() any { return kgo.SliceRecord(make([]byte, s.Workload.Size)) }}
	var acked atomic.Int64
	done := func(r *kgo.Record, err error) {
		if pool.Put(r); err == nil {
			acked.Add(1)
		}
	}
	for i := range s.Records {
		r := pool.Get().(*kgo.Record)
		strconv.AppendInt(r.Value[:0], i, 10)
		cl.Produce(ctx, r, done)
	}
	err = cl.Flush(ctx)
	return acked.Load(), err
}
