package produce

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
)

const never = history.Micros(math.MaxInt64)

// transport carries out what the engine decides. No method blocks or calls back at once.
type transport interface {
	connect(*broker)    // answered by engine.connected
	disconnect(*broker) // makes every request in flight finish
	send(*request)      // answered by engine.written, if it gets that far, and engine.finished
	describe(*broker)   // answered by engine.described
}

// engine is the batch queues, the requests in flight and the retry rule of one producer. It has no
// goroutines and reads no clock, so a simulation can drive it; the caller serialises all calls and
// follows each with step.
type engine struct {
	*Config
	rules
	net        transport
	rng        *rand.Rand
	compressor kgo.Compressor
	scratch    bytes.Buffer
	producerID int64

	partitions []*partition
	brokers    []*broker
	stage
	sticky sticky

	made       uint64
	spare      []*batch // the least recently used first
	usedBytes  int
	unresolved int  // records without an outcome
	starved    bool // a record is waiting for buffer space
	flushing   bool
	fatal      error

	describing  bool
	stale       bool           // something suggests that the layout has changed
	describeAt  history.Micros // no sooner than this
	layoutAt    history.Micros // when the layout was last read
	sameAnswers int
	lastAsked   *broker
}

// partition is the queue and the idempotence state of one partition.
type partition struct {
	id          int32
	leader      *broker // nil if it has none
	leaderEpoch int32
	queue       []*batch
	inFlight    int
	sequences
}

func newEngine(c *Config, net transport, producerID int64, layout client.Layout, now history.Micros) (*engine, error) {
	e := &engine{
		Config: c, rules: rulesOf(c.Props.Client), net: net, producerID: producerID,
		rng: rand.New(rand.NewPCG(c.Seed, 0)), stage: newStage(c.Size, client.Hasher(c.Props.Hash)),
	}
	var err error
	e.compressor, err = kgo.DefaultCompressor(client.Codec(c.Props))
	e.described(&layout, now)
	return e, err
}

// add puts records into batches until the buffer is full, and returns how many it took.
func (e *engine) add(records []history.Record, flags history.Flags, now history.Micros) int {
	if e.fatal != nil {
		e.recordUnplaced(history.Failed, records, flags)
		return len(records)
	}
	taken := 0
	for taken < len(records) {
		ready := e.prepare(records[taken:], flags)
		for i := range ready {
			if e.starved = !e.addOne(records[taken], &ready[i], flags, now); e.starved {
				return taken
			}
			taken++
		}
	}
	return taken
}

func (e *engine) addOne(r history.Record, s *staged, flags history.Flags, now history.Micros) bool {
	if e.unresolved >= e.Props.BufferCount || (!e.reserveWholeBatch && !e.fits(e.Size)) {
		return false
	}
	size := len(s.key) + len(s.tail) + recordOverhead
	var p *partition
	if s.partition >= 0 {
		p = e.partitions[s.partition]
	} else {
		p = e.stick(now)
	}

	b := p.open(flags, e.Props.BatchRecords)
	if b == nil || !b.add(r, s, now, e.Props.BatchBytes) {
		if b = e.newBatch(p, flags, size, now); b == nil {
			return false
		}
		b.add(r, s, now, 0)
	}
	if !e.reserveWholeBatch {
		b.reserved += e.Size
		e.usedBytes += e.Size
	}
	if s.partition < 0 {
		e.sticky.bytes += size
	}
	e.unresolved++
	return true
}

// recordOverhead is about what the encoding adds to a record's key and tail.
const recordOverhead = 5

func (e *engine) fits(bytes int) bool {
	return e.usedBytes == 0 || e.usedBytes+bytes <= e.Props.BufferBytes
}

// open is the batch that the partition's next record should try, if there is one.
func (p *partition) open(flags history.Flags, maxRecords int) *batch {
	if len(p.queue) == 0 {
		return nil
	}
	b := p.queue[len(p.queue)-1]
	if b.sealed || b.flags != flags || len(b.records) >= maxRecords {
		return nil
	}
	return b
}

// newBatch queues an empty batch, or returns nil if the buffer has no room for one whose first record
// has the given size.
func (e *engine) newBatch(p *partition, flags history.Flags, first int, now history.Micros) *batch {
	reserve := 0
	if e.reserveWholeBatch {
		if reserve = max(e.Props.BatchBytes, headerSize+first); !e.fits(reserve) {
			return nil
		}
	}
	b := e.takeSpare(now)
	e.made++
	e.usedBytes += reserve
	*b = batch{
		wire: b.wire[:headerSize], records: b.records[:0], flags: flags,
		partition: p.id, order: e.made, created: now, reserved: reserve, sequence: noSequence,
	}
	p.queue = append(p.queue, b)
	return b
}

// spareLife is how long an unused batch is kept, so that the many which a stall called for are let go.
const spareLife = 10 * history.Micros(1e6)

func (e *engine) takeSpare(now history.Micros) *batch {
	for len(e.spare) > 1 && now-e.spare[0].created > spareLife {
		e.spare[0], e.spare = nil, e.spare[1:]
	}
	last := len(e.spare) - 1
	if last < 0 {
		return &batch{wire: make([]byte, headerSize, 1024)}
	}
	b := e.spare[last]
	e.spare = slices.Delete(e.spare, last, last+1)
	return b
}

// resolve records a batch's outcome. A nil err means that the broker accepted it at offset.
func (e *engine) resolve(b *batch, offset int64, err error, now history.Micros) {
	head := history.Head{Outcome: history.Unknown, Flags: b.flags, Partition: b.partition, Offset: history.Nowhere, At: now}
	switch {
	case err == nil && e.Props.Acks != 0:
		head.Outcome, head.Offset = history.Acked, offset
	case !b.written && !b.inFlight:
		head.Outcome = history.Failed
	}
	if err != nil {
		e.Complain(err)
	}
	e.Record(&history.Batch{Head: head, Records: b.records})
	e.unresolved -= len(b.records)
	e.partitions[b.partition].resolved(b, err == nil)
	if b.done = true; !b.inFlight {
		e.recycle(b)
	}
}

func (e *engine) recycle(b *batch) {
	e.usedBytes -= b.reserved
	e.spare = append(e.spare, b)
}

var errExpired = errors.New("delivery.timeout.ms passed before the broker acknowledged the batch")

// expire gives up on batches past their delivery timeout, and returns when the next one will be.
func (e *engine) expire(now history.Micros) (next history.Micros) {
	next = never
	timeout := history.ToMicros(e.Props.DeliveryTimeout)
	expired := func(b *batch) bool {
		switch {
		case b.done:
		case e.fatal != nil:
			e.resolve(b, 0, e.fatal, now)
		case timeout == 0:
		case b.created+timeout <= now:
			e.resolve(b, 0, errExpired, now)
		default:
			next = min(next, b.created+timeout)
		}
		return b.done
	}
	for _, br := range e.brokers {
		for _, r := range br.inFlight {
			for _, b := range r.batches {
				expired(b)
			}
		}
	}
	for _, p := range e.partitions {
		gone := 0
		for gone < len(p.queue) && expired(p.queue[gone]) {
			gone++
		}
		p.queue = slices.Delete(p.queue, 0, gone)
	}
	return next
}

func (e *engine) backoff(b props.Backoff, retry int) history.Micros {
	return history.ToMicros(client.Wait(b, retry, e.rng.Float64()))
}

// described takes in a broker's view of the topic, or nil if it gave none.
func (e *engine) described(layout *client.Layout, now history.Micros) {
	// Both clients ask less and less often while the answer stays the same.
	e.describing, e.sameAnswers = false, e.sameAnswers+1
	e.describeAt = now + max(e.backoff(e.Props.Retry, e.sameAnswers), 1000)
	if e.stale = layout == nil; e.stale {
		return
	}
	e.layoutAt, e.lastAsked = now, nil
	for _, id := range layout.Brokers {
		e.broker(id)
	}
	for id, p := range layout.Partitions {
		if id == len(e.partitions) {
			e.partitions = append(e.partitions, &partition{id: int32(id), leaderEpoch: -1})
		}
		e.lead(e.partitions[id], p.Leader, p.Epoch)
	}
}

// lead notes a partition's leader, unless a newer one is known.
func (e *engine) lead(p *partition, leader, epoch int32) {
	if epoch > p.leaderEpoch {
		e.sameAnswers = 0
	}
	if epoch >= p.leaderEpoch {
		if p.leader, p.leaderEpoch = nil, epoch; leader >= 0 {
			p.leader = e.broker(leader)
		}
	}
}

func (e *engine) broker(id int32) *broker {
	for _, b := range e.brokers {
		if b.id == id {
			return b
		}
	}
	e.brokers = append(e.brokers, &broker{id: id})
	return e.brokers[len(e.brokers)-1]
}
