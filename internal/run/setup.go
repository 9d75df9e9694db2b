package run

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/orderbench/orderbench/internal/app"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/workloads/keys"
)

// shownKeys is how many of a sample's busiest keys a history names, if it may name any.
const shownKeys = 100

func (r *run) header() history.Header {
	w := r.Workload
	h := history.Header{
		Run: r.target.Run, Version: r.Version, Started: r.clock.Origin.UTC(), Name: r.Name, Seed: r.Seed,
		Topic: r.target.Topic, Cluster: r.cluster.Cluster,
		Producer: history.Producer{Client: string(r.Client), Idempotent: r.Producer.Typed.Idempotent},
		Entities: w.Entities, Partitions: r.Topic.Partitions, Planned: r.Shard.Of(r.Planned()), Size: w.Size,
		Key: string(w.Key), UnstableKey: !r.content.StableKeys(),
		Ledger: r.App.Sink == "ledger", Expect: r.Expect, Settings: r.Values(), Notes: r.Notes,
	}
	if r.Shard.Count > 0 {
		h.Shard = (*history.Shard)(&r.Shard)
	}
	if r.App.Command != nil {
		h.Consumer = filepath.Base(r.App.Command[0])
	}
	if w.Sample.Show {
		for _, key := range w.Sample.Keys[:min(len(w.Sample.Keys), shownKeys)] {
			h.KeyNames = append(h.KeyNames, fmt.Sprintf("%.200s", keys.Printable(key)))
		}
	}
	switch pace := r.Pace(); {
	case pace == nil:
	case w.Rate.Shape == "":
		h.Rate = w.Rate.Levels[0] / float64(r.Shard.Parts())
	default:
		h.Rate = float64(r.Shard.Of(r.Planned()-pace.Count(r.Warmup))) / (r.Duration - r.Warmup).Seconds()
	}
	switch {
	case w.Command != nil:
		h.Producer.Ran = "your own command (" + filepath.Base(w.Command[0]) + ")"
	case r.Client == props.FranzGo:
		h.Producer.Ran = "franz-go's own producer"
	case r.Client == props.Librdkafka:
		h.Producer.Ran, h.Producer.Imitation = "an imitation of librdkafka", true
	default:
		h.Producer.Ran, h.Producer.Imitation = "an imitation of the Java client", true
	}
	return h
}

// setUp makes the topic, probes every partition, and returns once each has an owner and every
// producer is ready.
func (r *run) setUp(ctx context.Context) (err error) {
	r.Observer.Phase("set up")
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	if r.admin, err = client.Connect(ctx, r.target, r.cluster.Brokers); err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	if err := r.createTopic(ctx, r.target.Topic, r.Topic.Partitions, r.Topic.Config); err != nil {
		return err
	}
	if r.UsesDeadLetters() {
		if err := r.createTopic(ctx, r.target.DeadLetterTopic(), 1, r.lifetime()); err != nil {
			return err
		}
		if r.deadLetters, err = client.OpenDeadLetters(r.target, r.Producer.Typed.Hash); err != nil {
			return err
		}
	}
	if err := r.awaitHealthy(ctx); err != nil {
		return fmt.Errorf("probing the topic: %w", err)
	}
	if err := r.admin.StartGroup(ctx, r.Topic.Partitions); err != nil {
		return fmt.Errorf("creating the consumer group: %w", err)
	}

	r.app = app.New(r.App.Config, app.Ports{
		Clock: r.clock, Record: r.recorder.Deliveries.Write, Event: r.recorder.Event, DeadLetter: r.deadLetter,
	}, r.Seed, r.Workload.Entities)
	if r.load, err = newLoad(ctx, r); err != nil {
		return err
	}
	r.group = newGroup(r)
	if err := r.group.awaitOwners(ctx); err != nil {
		return fmt.Errorf("forming the consumer group: %w", err)
	}
	if r.Consumer.Typed.ServerSide {
		// franz-go falls back to the classic protocol without a word.
		if protocol, err := r.admin.GroupType(ctx); err != nil || protocol != "consumer" {
			return fmt.Errorf("%w group.protocol=consumer, which needs Kafka 4", client.ErrRefused)
		}
	}
	return nil
}

func (r *run) awaitHealthy(ctx context.Context) error {
	return client.Until(ctx, func(ctx context.Context) error { return r.admin.Healthy(ctx, int(r.partitions.Load())) })
}

func (r *run) deadLetter(record history.Record, flags history.Flags) {
	value := r.load.config.AppendValue(nil, record, flags)
	r.deadLetters.Put(r.content.AppendKey(nil, record.Entity, record.Seq), value, r.abort)
}
