// Package produce sends a run's records to Kafka and records each one's outcome. It has three
// producers: a sender that batches and retries by the rules of the Java client or librdkafka,
// franz-go's own, and a command of the user's.
package produce

import (
	"context"
	"slices"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
)

// Producer is one client instance. One goroutine calls Send, Flush and Close.
type Producer interface {
	// Send takes records in order, waiting for buffer space as the client would. Each record gets
	// exactly one outcome by the time Close returns, even if Send fails.
	Send(ctx context.Context, records []history.Record, flags history.Flags) error
	// Flush waits until every record so far has its outcome.
	Flush(ctx context.Context) error
	// Refresh waits until the producer knows that the topic has the given number of partitions.
	Refresh(ctx context.Context, partitions int) error
	// Close gives up on what is left. Its error is the harness's, never a send's.
	Close() error
}

// Content makes keys and payloads.
type Content interface {
	AppendKey(dst []byte, entity, seq uint32) []byte
	Fill(payload []byte, entity, seq uint32)
}

// Config is what every producer needs.
type Config struct {
	client.Target
	Props   props.Producer
	Dial    client.Dial
	Clock   history.Clock
	Seed    uint64
	Content Content
	Size    int // of a value, stamp included
	// Record takes outcomes. It is called from several goroutines.
	Record func(*history.Batch)
	// Complain takes the errors that the client would report to its application.
	Complain func(error)
}

// AppendValue appends a record's stamped value to dst.
func (c *Config) AppendValue(dst []byte, r history.Record, flags history.Flags) []byte {
	start := len(dst)
	dst = slices.Grow(dst, c.Size)[:start+c.Size]
	c.Content.Fill(dst[start+history.StampSize:], r.Entity, r.Seq)
	history.Stamp(dst[start:], c.Run, r, flags)
	return dst
}

// recordUnplaced gives an outcome to records that have no partition.
func (c *Config) recordUnplaced(outcome history.Outcome, records []history.Record, flags history.Flags) {
	c.Record(&history.Batch{Records: records, Head: history.Head{
		Outcome: outcome, Flags: flags, Partition: history.Nowhere, Offset: history.Nowhere, At: c.Clock.Now(),
	}})
}
