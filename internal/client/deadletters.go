package client

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
)

// DeadLetters is the run's dead-letter topic: one partition, written and replayed by a safe producer.
type DeadLetters struct {
	Target
	cl            *kgo.Client
	put, replayed atomic.Int64
}

// DeadLetterTopic is the name of the run's dead-letter topic.
func (t Target) DeadLetterTopic() string { return t.Topic + "-dlq" }

// OpenDeadLetters connects to the dead-letter topic. A keyed replay places keys by the given hash.
func OpenDeadLetters(t Target, hash props.Hash) (*DeadLetters, error) {
	opts := append(pacing(props.Java, props.Backoff{Min: 100 * time.Millisecond, Max: time.Second}, 5*time.Second),
		kgo.RecordPartitioner(kgo.StickyKeyPartitioner(sharedHasher(hash))))
	cl, err := t.New(nil, opts...)
	return &DeadLetters{Target: t, cl: cl}, err
}

// Close closes its connections.
func (d *DeadLetters) Close() { d.cl.Close() }

// Put stores a record, retrying for as long as it takes. It calls failed if the broker refuses it.
func (d *DeadLetters) Put(key, value []byte, failed func(error)) {
	d.put.Add(1)
	d.cl.Produce(context.Background(), &kgo.Record{Topic: d.DeadLetterTopic(), Key: key, Value: value},
		func(_ *kgo.Record, err error) {
			if err != nil && !errors.Is(err, kgo.ErrClientClosed) {
				failed(fmt.Errorf("writing a dead letter: %w", err))
			}
		})
}

// Replayed is how many records have gone back to the main topic, and how many still wait.
func (d *DeadLetters) Replayed() (done, waiting int64) {
	done = d.replayed.Load()
	return done, d.put.Load() - done
}

// Replay copies the dead-letter topic to the main one, marking each record as a replay, and goes on
// with new arrivals until ctx ends. A rate of 0 is full speed.
func (d *DeadLetters) Replay(ctx context.Context, rate float64, keys bool) error {
	in, err := d.New(nil, kgo.ConsumeTopics(d.DeadLetterTopic()), kgo.FetchMaxWait(200*time.Millisecond),
		kgo.MetadataMinAge(100*time.Millisecond))
	if err != nil {
		return err
	}
	defer in.Close()
	for ctx.Err() == nil {
		letters, began := in.PollFetches(ctx).Records(), time.Now()
		for i, letter := range letters {
			r, flags, intact := history.ReadStamp(letter.Value, d.Run)
			if !intact {
				return fmt.Errorf("offset %d of the dead-letter topic is damaged", letter.Offset)
			}
			out := &kgo.Record{Topic: d.Topic, Key: letter.Key, Value: letter.Value}
			if !keys {
				out.Key, flags = nil, flags|history.Unkeyed
			}
			history.Stamp(out.Value, d.Run, r, flags|history.Replay)
			if rate > 0 && !Sleep(ctx, time.Until(began.Add(time.Duration(float64(i+1)/rate*float64(time.Second))))) {
				break
			}
			d.cl.Produce(ctx, out, func(_ *kgo.Record, err error) {
				if err == nil {
					d.replayed.Add(1)
				}
			})
		}
	}
	return nil
}
