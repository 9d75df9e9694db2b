package props

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// Hash names the way a client turns a key into a partition.
type Hash string

// The key hashes.
const (
	Murmur2 Hash = "java"       // murmur2, as in the Java client and franz-go
	CRC32   Hash = "librdkafka" // CRC-32
	FNV1a   Hash = "sarama"     // FNV-1a
)

// Producer is a producer's effective configuration.
type Producer struct {
	Client     Client
	Idempotent bool
	Acks       int16 // -1 for all
	InFlight   int   // requests to one broker
	Retries    int

	Linger       time.Duration
	BatchBytes   int
	BatchRecords int
	RequestBytes int
	BufferBytes  int
	BufferCount  int           // records
	MaxBlock     time.Duration // wait for buffer space; 0 is without end

	Compression string
	Level       int // of compression; 0 is the codec's default

	AckTimeout         time.Duration // how long the broker waits for replicas
	ReplyTimeout       time.Duration // how long the client waits for the broker
	DeliveryTimeout    time.Duration // 0 is without end
	TransactionTimeout time.Duration
	MetadataAge        time.Duration
	Retry, Reconnect   Backoff

	Hash       Hash
	IgnoreKeys bool
	NeedsKeys  bool          // it would hash a missing key like an empty one, which is not modelled
	Adaptive   bool          // unkeyed records favour partitions with short queues
	StickFor   time.Duration // librdkafka moves unkeyed records on by time, the others by bytes
}

// Backoff is a wait that doubles from Min up to Max.
type Backoff struct{ Min, Max time.Duration }

const maxIdempotentInFlight = 5

// ResolveProducer applies a client's defaults and rules to a user's producer properties.
func ResolveProducer(client Client, given map[string]string) (Producer, Resolved) {
	r := newReader(client, ProducerRole, given)
	p := Producer{
		Client:     client,
		Idempotent: r.boolean("enable.idempotence", by(r, true, false, true)),
		Acks:       map[string]int16{"all": -1, "-1": -1, "0": 0, "1": 1}[r.choice("acks", "all", "all", "-1", "0", "1")],
		InFlight:   r.integer("max.in.flight.requests.per.connection", by(r, 5, 1_000_000, 1), 1),
		Retries:    r.integer("retries", math.MaxInt32, 0),

		Linger:      r.linger(by(r, 5, 5, 10)),
		BatchBytes:  r.integer("batch.size", by(r, 16384, 1_000_000, 1_000_012), by(r, 0, 1, 512)),
		Compression: r.choice("compression.type", by(r, "none", "none", "snappy"), "none", "gzip", "snappy", "lz4", "zstd"),

		AckTimeout:         r.millis("request.timeout.ms", by(r, 30_000, 30_000, 10_000), by(r, 1, 1, 100)),
		DeliveryTimeout:    r.millis("delivery.timeout.ms", by(r, 120_000, 300_000, 0), by(r, 1, 0, 0)),
		TransactionTimeout: r.millis("transaction.timeout.ms", by(r, 60_000, 60_000, 40_000), 1000),
		Retry:              r.backoff("retry", by(r, 100, 100, 250), by(r, 1000, 1000, 5000)),

		BatchRecords: math.MaxInt32, BufferCount: math.MaxInt32, Hash: Murmur2, Adaptive: true,
	}
	p.ReplyTimeout = p.AckTimeout
	switch client {
	case Librdkafka:
		r.librdkafkaProducer(&p)
	case FranzGo:
		r.franzProducer(&p)
	default:
		r.javaProducer(&p)
	}
	r.idempotenceRules(&p)
	return p, r.finish()
}

func (r *reader) backoff(prefix string, least, most int) Backoff {
	return Backoff{r.millis(prefix+".backoff.ms", least, 0), r.millis(prefix+".backoff.max.ms", most, 0)}
}

func (r *reader) javaProducer(p *Producer) {
	p.RequestBytes = r.integer("max.request.size", 1<<20, 1)
	p.BufferBytes = r.integer("buffer.memory", 32<<20, 1)
	p.MaxBlock = max(r.millis("max.block.ms", 60_000, 0), time.Nanosecond)
	p.MetadataAge = r.millis("metadata.max.age.ms", 300_000, 0)
	p.Reconnect = r.backoff("reconnect", 50, 1000)
	p.IgnoreKeys = r.boolean("partitioner.ignore.keys", false)
	p.Adaptive = r.boolean("partitioner.adaptive.partitioning.enable", true)
	r.codecLevels(p)

	if p.BatchBytes > p.BufferBytes {
		r.refuse("batch.size", "is larger than buffer.memory (%d), so no batch could be made", p.BufferBytes)
	}
	if least := p.Linger + p.AckTimeout; p.DeliveryTimeout < least {
		if r.isSet("delivery.timeout.ms") {
			r.refuse("delivery.timeout.ms", "must be at least linger.ms + request.timeout.ms (%d)", least.Milliseconds())
		}
		p.DeliveryTimeout = least
	}
}

func (r *reader) codecLevels(p *Producer) {
	levels := map[string]int{
		"gzip": r.integer("compression.gzip.level", -1, -1),
		"lz4":  r.integer("compression.lz4.level", 9, 1),
		"zstd": r.integer("compression.zstd.level", 3, -131072),
	}
	if name := "compression." + p.Compression + ".level"; r.isSet(name) {
		p.Level = max(levels[p.Compression], 0)
	}
}

func (r *reader) librdkafkaProducer(p *Producer) {
	p.RequestBytes = r.integer("message.max.bytes", 1_000_000, 1000)
	p.BatchBytes = min(p.BatchBytes, p.RequestBytes)
	p.BatchRecords = r.integer("batch.num.messages", 10_000, 1)
	p.BufferBytes = r.integer("queue.buffering.max.kbytes", 1<<20, 1) << 10
	if count := r.integer("queue.buffering.max.messages", 100_000, 0); count > 0 {
		p.BufferCount = count
	}
	p.ReplyTimeout = r.millis("socket.timeout.ms", 60_000, 10)
	p.MetadataAge = r.millis("topic.metadata.refresh.interval.ms", 300_000, 1)
	p.Reconnect = r.backoff("reconnect", 100, 10_000)
	p.Level = max(r.integer("compression.level", -1, -1), 0)
	p.StickFor = r.millis("sticky.partitioning.linger.ms", int(min(2*p.Linger.Milliseconds(), 900_000)), 0)
	p.Adaptive = false

	partitioner := r.choice("partitioner", "consistent_random", "consistent_random", "murmur2_random", "fnv1a_random", "random",
		"consistent", "murmur2", "fnv1a")
	hash, spreads := strings.CutSuffix(partitioner, "_random")
	p.Hash, p.IgnoreKeys = cmp.Or(map[string]Hash{"murmur2": Murmur2, "fnv1a": FNV1a}[hash], CRC32), partitioner == "random"
	p.NeedsKeys = !spreads && !p.IgnoreKeys
	if p.IgnoreKeys {
		p.StickFor = 0
	}
	if p.DeliveryTimeout != 0 && p.DeliveryTimeout <= p.Linger {
		r.refuse("delivery.timeout.ms", "must be greater than linger.ms (%d)", p.Linger.Milliseconds())
	}
}

func (r *reader) franzProducer(p *Producer) {
	p.RequestBytes = p.BatchBytes
	p.BufferBytes = r.integer("buffer.memory", math.MaxInt32, p.BatchBytes)
	p.BufferCount = 50_000
	p.MetadataAge = r.millis("metadata.max.age.ms", 300_000, 5000)
	r.codecLevels(p)
	if p.DeliveryTimeout != 0 && p.DeliveryTimeout < time.Second {
		r.refuse("delivery.timeout.ms", "must be 0 or at least 1000 for franz-go")
	}
	if p.Linger > time.Minute {
		r.refuse("linger.ms", "must be at most 60000 for franz-go")
	}
}

// idempotenceRules settles what idempotence needs of the other properties.
func (r *reader) idempotenceRules(p *Producer) {
	if !p.Idempotent {
		return
	}
	for _, c := range []struct {
		conflict   bool
		name, need string
	}{
		{p.Acks != -1, "acks", "acks=all"},
		{p.Retries == 0, "retries", "retries above 0"},
	} {
		switch {
		case !c.conflict:
		case r.isSet("enable.idempotence"):
			r.refuse(c.name, "enable.idempotence=true needs %s; change one of them", c.need)
		case r.client == FranzGo:
			r.refuse(c.name, "franz-go is idempotent by default, which needs %s; add enable.idempotence=false", c.need)
		default:
			p.Idempotent, r.Effective["enable.idempotence"] = false, "false"
			r.Notes = append(r.Notes, c.name+"="+r.Effective[c.name]+" turns idempotence off, as it silently does in the Java client")
		}
	}
	const inFlight = "max.in.flight.requests.per.connection"
	switch {
	case !r.isSet(inFlight):
		p.InFlight, r.Effective[inFlight] = maxIdempotentInFlight, "5"
	case r.client == FranzGo && p.InFlight != maxIdempotentInFlight:
		r.refuse(inFlight, "is always 5 when franz-go is idempotent; remove it or set enable.idempotence=false")
	case p.InFlight > maxIdempotentInFlight:
		r.refuse(inFlight, "must be at most 5 with idempotence; lower it or set enable.idempotence=false")
	}
}
