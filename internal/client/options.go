// Package client is orderbench's use of franz-go: turning Kafka properties into its options, running
// group members, reading the log back, and administering the run's topic.
package client

import (
	"context"
	"hash/crc32"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/secure"
	"github.com/orderbench/orderbench/internal/wire"
)

// Target is the cluster, topic and group of one run.
type Target struct {
	Seeds  []string
	Topic  string // also the name of the consumer group
	Run    uint32 // the id in every stamp
	Access secure.Access
}

// Network is a new process's connections to the cluster.
func (t Target) Network() *wire.Network { return &wire.Network{Open: t.Access.Dial} }

// Dial opens a connection to a broker.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// New makes a client of the target's cluster. A nil dial suffers no faults.
func (t Target) New(dial Dial, opts ...kgo.Opt) (*kgo.Client, error) {
	base := []kgo.Opt{
		kgo.SeedBrokers(t.Seeds...),
		kgo.ClientID("orderbench"),
		kgo.DisableClientMetrics(),
		// While a broker boots, Docker's port proxy accepts a connection and closes it. franz-go
		// would take that for missing TLS and fail everything it has buffered.
		kgo.AlwaysRetryEOF(),
	}
	if dial == nil {
		dial = t.Access.Dial
	}
	if t.Access.SASL != nil {
		base = append(base, kgo.SASL(t.Access.SASL))
	}
	return kgo.NewClient(append(append(base, kgo.Dialer(dial)), opts...)...)
}

// Wait is the backoff before a retry, counting from 1. Jitter, from 0 to 1, moves it by up to 20%
// either way, as both the Java client and librdkafka do.
func Wait(b props.Backoff, retry int, jitter float64) time.Duration {
	doubled := float64(b.Min) * float64(int64(1)<<min(max(retry-1, 0), 30))
	return time.Duration(min(doubled*(0.8+0.4*jitter), float64(b.Max)))
}

// pacing makes franz-go retry and refresh metadata at the pace of the chosen client.
func pacing(c props.Client, retry props.Backoff, metadataAge time.Duration) []kgo.Opt {
	metadataAge = min(metadataAge, time.Hour) // franz-go's limit
	minAge := 5 * time.Second                 // franz-go's default
	if c != props.FranzGo {
		minAge = max(retry.Min, 10*time.Millisecond)
	}
	return []kgo.Opt{
		kgo.RetryBackoffFn(func(n int) time.Duration { return Wait(retry, n, rand.Float64()) }),
		kgo.MetadataMaxAge(metadataAge), kgo.MetadataMinAge(min(minAge, metadataAge)),
	}
}

// Acks is the option for a producer's acks.
func Acks(p props.Producer) []kgo.Opt {
	acks := map[int16]kgo.Acks{-1: kgo.AllISRAcks(), 0: kgo.NoAck(), 1: kgo.LeaderAck()}[p.Acks]
	if p.Idempotent {
		return []kgo.Opt{kgo.RequiredAcks(acks)}
	}
	return []kgo.Opt{kgo.RequiredAcks(acks), kgo.DisableIdempotentWrite()}
}

// ProducerOptions configure franz-go's own producer.
func ProducerOptions(p props.Producer) []kgo.Opt {
	opts := append(Acks(p),
		kgo.ProducerLinger(p.Linger), kgo.ProducerBatchMaxBytes(int32(p.BatchBytes)),
		kgo.ProducerBatchCompression(Codec(p)), kgo.RecordRetries(p.Retries),
		kgo.ProduceRequestTimeout(p.AckTimeout), kgo.RecordDeliveryTimeout(p.DeliveryTimeout),
		kgo.MaxBufferedRecords(p.BufferCount), kgo.MaxBufferedBytes(p.BufferBytes),
		kgo.RecordPartitioner(kgo.UniformBytesPartitioner(64<<10, true, true, sharedHasher(p.Hash))))
	if !p.Idempotent {
		opts = append(opts, kgo.MaxProduceRequestsInflightPerBroker(p.InFlight))
	}
	return append(opts, pacing(p.Client, p.Retry, p.MetadataAge)...)
}

// Codec is a producer's compression, with Kafka's level put on the scale of the Go codec.
func Codec(p props.Producer) kgo.CompressionCodec {
	codec, level := kgo.NoCompression(), p.Level
	switch p.Compression {
	case "gzip":
		codec = kgo.GzipCompression()
	case "snappy":
		codec = kgo.SnappyCompression()
	case "lz4":
		codec, level = kgo.Lz4Compression(), 1<<(8+min(level, 9))
	case "zstd":
		codec, level = kgo.ZstdCompression(), int(zstd.EncoderLevelFromZstd(level))
	}
	if p.Level == 0 {
		return codec
	}
	return codec.WithLevel(level)
}

// sharedHasher is a hash as franz-go's partitioners take it, for any number of goroutines. For
// murmur2, which is their own, it is nil.
func sharedHasher(h props.Hash) kgo.PartitionerHasher {
	switch h {
	case props.CRC32:
		return kgo.SaramaHasher(crc32.ChecksumIEEE)
	case props.FNV1a:
		return kgo.SaramaCompatHasher(func(key []byte) uint32 {
			sum := fnv.New32a()
			sum.Write(key)
			return sum.Sum32()
		})
	}
	return nil
}

// Hasher places a key among n partitions exactly as the named client does. The result is for one
// goroutine at a time.
func Hasher(h props.Hash) func(key []byte, n int) int {
	if hash := sharedHasher(h); hash != nil {
		return hash
	}
	// franz-go offers its murmur2 only inside a partitioner.
	partitioner, record := kgo.StickyKeyPartitioner(nil).ForTopic(""), new(kgo.Record)
	return func(key []byte, n int) int {
		record.Key = key
		return partitioner.Partition(record, n)
	}
}

func consumerOptions(c props.Consumer, name string) []kgo.Opt {
	start, isolation := kgo.NewOffset().AtStart(), kgo.ReadUncommitted()
	if c.FromLatest {
		start = kgo.NewOffset().AtEnd()
	}
	if c.ReadCommitted {
		isolation = kgo.ReadCommitted()
	}
	var balancers []kgo.GroupBalancer
	for _, assignor := range c.Assignors {
		balancers = append(balancers, map[string]func() kgo.GroupBalancer{
			"range": kgo.RangeBalancer, "roundrobin": kgo.RoundRobinBalancer,
			"sticky": kgo.StickyBalancer, "cooperative-sticky": kgo.CooperativeStickyBalancer,
		}[assignor]())
	}
	opts := append(pacing(c.Client, c.Retry, c.MetadataAge),
		kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(start), kgo.FetchIsolationLevel(isolation),
		kgo.Balancers(balancers...), kgo.SessionTimeout(c.Session), kgo.HeartbeatInterval(c.Heartbeat),
		kgo.RebalanceTimeout(c.PollInterval), kgo.RequestTimeoutOverhead(min(c.RequestTimeout, max(c.Session, time.Second), 15*time.Minute)),
		kgo.FetchMinBytes(int32(c.FetchMinBytes)), kgo.FetchMaxWait(c.FetchWait),
		kgo.FetchMaxBytes(int32(min(c.FetchMaxBytes, maxReply))), kgo.FetchMaxPartitionBytes(int32(c.PartitionBytes)),
		kgo.BrokerMaxReadBytes(maxReply))
	if c.ServerSide {
		opts = append(opts, kgo.ServerSideBalancer())
	}
	if c.InstanceID != "" {
		opts = append(opts, kgo.InstanceID(c.InstanceID+"-"+name))
	}
	return opts
}

// maxReply is the largest reply that franz-go can be told to read.
const maxReply = 1 << 30
