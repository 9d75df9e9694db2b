package produce

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
)

// Transactions makes a producer transactional.
type Transactions struct {
	ID      string
	Records int     // in each transaction; 0 for no transactions
	Abort   float64 // the share, 0 to 1, that are aborted on purpose
}

// franz is franz-go's own producer.
type franz struct {
	Config
	Transactions
	cl    *kgo.Client
	rng   *rand.Rand
	begun int // records in the open transaction

	pending sync.WaitGroup
	mu      sync.Mutex
	joiner  history.Joiner
	held    []history.Batch // outcomes that wait for their transaction's
	spoilt  bool            // a send of the open transaction failed
}

// NewFranz starts franz-go's producer.
func NewFranz(ctx context.Context, c Config, t Transactions) (Producer, error) {
	f := &franz{Config: c, Transactions: t, rng: rand.New(rand.NewPCG(c.Seed, 1)), joiner: history.Joiner{Emit: c.Record}}
	opts := append(client.ProducerOptions(c.Props), kgo.DefaultProduceTopic(c.Topic))
	if t.Records > 0 {
		// A broker turns a transaction away while the last one's markers are being written. franz-go
		// retries after its next metadata refresh, which by default would stall the load for 5 s.
		opts = append(opts, kgo.TransactionalID(t.ID), kgo.TransactionTimeout(c.Props.TransactionTimeout), kgo.MetadataMinAge(50*time.Millisecond))
		f.joiner.Emit = func(b *history.Batch) {
			f.held = append(f.held, history.Batch{Head: b.Head, Records: append([]history.Record(nil), b.Records...)})
		}
	}
	var err error
	if f.cl, err = c.New(c.Dial, opts...); err != nil {
		return nil, err
	}
	if c.Props.Idempotent {
		if err := client.Until(ctx, func(ctx context.Context) error {
			_, _, err := f.cl.ProducerID(ctx)
			return err
		}); err != nil {
			f.cl.Close()
			return nil, fmt.Errorf("starting a producer: %w", err)
		}
	}
	return f, nil
}

func (f *franz) Send(ctx context.Context, records []history.Record, flags history.Flags) error {
	done := f.done
	for i, r := range records {
		err := ctx.Err()
		if err == nil && f.Records > 0 && f.begun == 0 {
			err = f.cl.BeginTransaction()
		}
		if err != nil {
			f.recordUnplaced(history.Failed, records[i:], flags)
			f.Complain(err)
			return ctx.Err()
		}
		buf := f.AppendValue(make([]byte, 0, f.Size+16), r, flags)
		record := &kgo.Record{Value: buf[:f.Size:f.Size]}
		if key := f.Content.AppendKey(buf[f.Size:], r.Entity, r.Seq); len(key) > 0 {
			record.Key = key
		}
		f.pending.Add(1)
		f.cl.Produce(ctx, record, done)
		if f.Records > 0 {
			if f.begun++; f.begun == f.Records {
				f.endTransaction(ctx, f.rng.Float64() >= f.Abort)
			}
		}
	}
	return nil
}

// done is every record's promise. franz-go does not say whether a record that failed was ever
// written, so none counts as provably unsent.
func (f *franz) done(record *kgo.Record, err error) {
	defer f.pending.Done()
	r, flags, _ := history.ReadStamp(record.Value, f.Run)
	const grain = 100 // microseconds; records acknowledged together then share a time
	head := history.Head{
		Outcome: history.Acked, Flags: flags, Partition: record.Partition, Offset: record.Offset,
		At: (f.Clock.Now()/grain + 1) * grain,
	}
	if err != nil || f.Props.Acks == 0 {
		head.Outcome, head.Offset = history.Unknown, history.Nowhere
	}
	if err != nil {
		f.Complain(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spoilt = f.spoilt || err != nil
	f.joiner.Add(head, r)
}

// endTransaction commits or aborts, and records the outcomes that waited for it.
func (f *franz) endTransaction(ctx context.Context, commit bool) {
	outcome := history.Unknown
	if err := f.cl.Flush(ctx); err != nil {
		return // Close deals with what is held
	}
	f.pending.Wait()
	f.begun = 0
	commit = commit && !f.spoilt
	switch err := f.cl.EndTransaction(ctx, kgo.TransactionEndTry(commit)); {
	case !commit:
		outcome = history.Aborted // by us or, failing that, by the transaction's timeout
	case err == nil:
		outcome = history.Acked
	default:
		f.Complain(errors.Join(err, f.cl.EndTransaction(ctx, kgo.TryAbort)))
	}
	f.release(outcome)
}

func (f *franz) release(outcome history.Outcome) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.joiner.Flush()
	for _, b := range f.held {
		b.Outcome, b.At = outcome, f.Clock.Now()
		f.Record(&b)
	}
	f.held, f.spoilt = f.held[:0], false
}

func (f *franz) Flush(ctx context.Context) error {
	if f.begun > 0 {
		f.endTransaction(ctx, true)
	}
	return f.cl.Flush(ctx)
}

func (f *franz) Refresh(ctx context.Context, partitions int) error {
	return client.Until(ctx, func(context.Context) error {
		f.cl.ForceMetadataRefresh()
		if leader, _, _ := f.cl.PartitionLeader(f.Topic, int32(partitions-1)); leader < 0 {
			return errors.New("the producer has not seen the new partitions")
		}
		return nil
	})
}

func (f *franz) Close() error {
	f.cl.Close()
	f.pending.Wait()
	f.release(history.Unknown)
	return nil
}
