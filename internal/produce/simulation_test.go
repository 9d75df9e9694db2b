package produce

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/workloads"
)

const (
	simBrokers, simPartitions, simEntities = 3, 4, 8
	simRun                                 = 0x51
	ms                                     = history.Micros(1000)
)

// sim is an engine with simulated brokers, on a simulated clock.
type sim struct {
	t      *testing.T
	rng    *rand.Rand
	engine *engine
	now    history.Micros
	agenda []func() // in order of times
	times  []history.Micros

	trouble func(*sim) mishap // what happens to the next request
	layout  client.Layout
	logs    [simPartitions]simLog
	links   map[*broker]*simLink
	history history.Memory
}

type mishap int

const (
	none          mishap = iota
	refused              // an error, with nothing written
	refusedAfter         // an error, though it was written
	cutBefore            // the connection closes before the request arrives
	cutAfter             // the connection closes in place of the reply
	hangs                // it is written, and the connection says nothing more
	leaderMoves          // every leader changes just before it arrives
	neverWritten         // the connection was already dead
	mishapsToDraw = int(neverWritten)
)

type simLink struct {
	free       history.Micros // a broker takes a connection's requests one at a time
	dead, hung bool
	waiting    []*request
}

// simLog is a partition, with a broker's rules for one idempotent producer.
type simLog struct {
	end    int64
	epoch  int16
	recent []appended
}

type appended struct {
	first, last int32
	offset      int64
}

func (s *sim) after(d history.Micros, event func()) {
	i, _ := slices.BinarySearch(s.times, s.now+d+1)
	s.times, s.agenda = slices.Insert(s.times, i, s.now+d), slices.Insert(s.agenda, i, event)
}

func (s *sim) connect(b *broker) {
	s.links[b] = new(simLink)
	s.after(2*ms, func() { s.engine.connected(b, true, s.now) })
}

func (s *sim) disconnect(b *broker) { s.cut(s.links[b]) }

func (s *sim) cut(l *simLink) {
	l.dead = true
	s.rng.Shuffle(len(l.waiting), func(i, j int) { l.waiting[i], l.waiting[j] = l.waiting[j], l.waiting[i] })
	for _, r := range l.waiting {
		s.after(0, func() { s.engine.finished(r, nil, s.now) })
	}
	l.waiting = nil
}

func (s *sim) describe(*broker) {
	layout := s.layout
	layout.Partitions = slices.Clone(layout.Partitions)
	s.after(3*ms, func() { s.engine.described(&layout, s.now) })
}

func (s *sim) send(r *request) {
	l, fate := s.links[r.to], s.trouble(s)
	if l.waiting = append(l.waiting, r); l.dead || fate == neverWritten {
		s.cut(l)
		return
	}
	wires := map[int32][]byte{}
	var order []int32
	for _, b := range r.batches {
		wires[b.partition], order = slices.Clone(b.wire), append(order, b.partition)
	}
	s.engine.written(r)
	s.after(0, func() {})
	l.free = max(l.free, s.now) + history.Micros(s.rng.IntN(12))*ms
	s.after(l.free-s.now, func() {
		if fate == cutBefore && !l.hung {
			s.cut(l)
		}
		if l.dead || l.hung {
			return
		}
		if fate == leaderMoves {
			for i, p := range s.layout.Partitions {
				s.layout.Partitions[i] = client.Partition{Leader: (p.Leader + 1) % simBrokers, Epoch: p.Epoch + 1}
			}
		}
		var answers []kmsg.ProduceResponseTopicPartition
		for _, p := range order {
			answers = append(answers, s.produce(r.to.id, p, wires[p], fate))
		}
		if l.hung = fate == hangs; fate == cutAfter {
			s.cut(l)
		} else if !l.hung {
			l.waiting = slices.DeleteFunc(l.waiting, func(o *request) bool { return o == r })
			s.engine.finished(r, &kmsg.ProduceResponse{Topics: []kmsg.ProduceResponseTopic{{Partitions: answers}}}, s.now)
		}
	})
}

func (s *sim) produce(broker, partition int32, wire []byte, fate mishap) kmsg.ProduceResponseTopicPartition {
	answer := kmsg.NewProduceResponseTopicPartition()
	answer.Partition = partition
	switch p := s.layout.Partitions[partition]; {
	case p.Leader != broker:
		if answer.ErrorCode = kerr.NotLeaderForPartition.Code; s.rng.IntN(2) == 0 {
			answer.CurrentLeader.LeaderID, answer.CurrentLeader.LeaderEpoch = p.Leader, p.Epoch
		}
	case fate == refused:
		answer.ErrorCode = kerr.NotEnoughReplicas.Code
	default:
		if answer.BaseOffset, answer.ErrorCode = s.append(partition, wire); fate == refusedAfter && answer.ErrorCode == 0 {
			answer.ErrorCode = kerr.RequestTimedOut.Code
		}
	}
	return answer
}

func (s *sim) append(partition int32, wire []byte) (offset int64, code int16) {
	var b kmsg.RecordBatch
	if err := b.ReadFrom(wire); err != nil || uint32(b.CRC) != crc32.Checksum(wire[21:], crc32.MakeTable(crc32.Castagnoli)) {
		s.t.Fatalf("a batch is malformed: %v", err)
	}
	log := &s.logs[partition]
	if b.ProducerID >= 0 {
		this := appended{b.FirstSequence, b.FirstSequence + b.LastOffsetDelta, log.end}
		repeat := slices.IndexFunc(log.recent, func(a appended) bool { return a.first == this.first && a.last == this.last })
		switch {
		case len(log.recent) == 0: // any number is accepted from a producer that is not yet known
		case b.ProducerEpoch < log.epoch:
			return 0, kerr.InvalidProducerEpoch.Code
		case b.ProducerEpoch > log.epoch && this.first == 0:
			log.recent = nil
		case b.ProducerEpoch == log.epoch && repeat >= 0:
			return log.recent[repeat].offset, 0
		case b.ProducerEpoch > log.epoch || this.first != log.recent[len(log.recent)-1].last+1:
			return 0, kerr.OutOfOrderSequenceNumber.Code
		}
		log.epoch, log.recent = b.ProducerEpoch, append(log.recent[max(len(log.recent)-4, 0):], this)
	}

	// franz-go's own reader is the judge of the encoding.
	fetched, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{},
		&kmsg.FetchResponseTopicPartition{RecordBatches: wire}, kgo.DefaultDecompressor(), nil)
	stored := history.Batch{Head: history.Head{Outcome: history.Stored, Partition: partition, Offset: log.end}}
	for _, record := range fetched.Records {
		r, _, intact := history.ReadStamp(record.Value, simRun)
		if !intact || string(record.Key) != fmt.Sprint("account-", r.Entity) {
			s.t.Fatalf("a record is damaged: key %q", record.Key)
		}
		stored.Records = append(stored.Records, r)
	}
	if fetched.Err != nil || len(stored.Records) != int(b.NumRecords) {
		s.t.Fatalf("read %d of %d records: %v", len(stored.Records), b.NumRecords, fetched.Err)
	}
	s.history[history.Log] = append(s.history[history.Log], stored)
	log.end += int64(b.NumRecords)
	return stored.Offset, 0
}

// simulate sends 300 records through trouble, and checks the log that results.
func simulate(t *testing.T, seed uint64, c props.Client, given map[string]string, trouble func(*sim) mishap) *check.Result {
	t.Helper()
	p, resolved := props.ResolveProducer(c, given)
	if len(resolved.Problems) > 0 {
		t.Fatal(resolved.Problems)
	}
	p.ReplyTimeout = min(p.ReplyTimeout, 300*time.Millisecond)
	s := &sim{t: t, rng: rand.New(rand.NewPCG(seed, 0)), trouble: trouble, links: map[*broker]*simLink{}, history: history.Memory{}}
	s.layout.Brokers = []int32{0, 1, 2}
	for i := range int32(simPartitions) {
		s.layout.Partitions = append(s.layout.Partitions, client.Partition{Leader: i % simBrokers})
	}
	var err error
	s.engine, err = newEngine(&Config{
		Target: client.Target{Run: simRun}, Props: p, Seed: seed, Size: 40, Complain: func(error) {},
		Content: &workloads.Content{Key: workloads.KeyEntity, Compressible: 1},
		Record: func(b *history.Batch) {
			s.history[history.Sends] = append(s.history[history.Sends], history.Batch{Head: b.Head, Records: slices.Clone(b.Records)})
		},
	}, s, 1, s.layout, 0)
	if err != nil {
		t.Fatal(err)
	}

	const records = 300
	stream := workloads.NewStreams(seed, simEntities, 1, nil)[0]
	for i := range history.Micros(records) {
		s.after(i*3*ms, func() {
			entity, seq := stream.Next()
			s.engine.add([]history.Record{{Entity: entity, Seq: seq}}, 0, s.now)
		})
	}
	for steps := 0; len(s.agenda) > 0 || s.engine.unresolved > 0; steps++ {
		if wake := s.engine.step(s.now); steps > 1e6 || wake <= s.now {
			t.Fatalf("seed %d: the engine is going nowhere at %v, with %d records unresolved", seed, s.now.Duration(), s.engine.unresolved)
		} else if len(s.agenda) == 0 || wake < s.times[0] {
			s.now = wake
			continue
		}
		event := s.agenda[0]
		s.now, s.times, s.agenda = s.times[0], s.times[1:], s.agenda[1:]
		event()
	}

	run := &history.Run{Header: history.Header{Entities: simEntities}, Ending: history.Ending{Flushed: true, Audited: true}}
	for _, log := range s.logs {
		run.Ending.Partitions = append(run.Ending.Partitions, history.Bounds{End: log.end})
	}
	result := check.Check(run, s.history, check.AllEntities)
	if result.Counts.Sent != records {
		t.Fatalf("seed %d: %d outcomes for %d records", seed, result.Counts.Sent, records)
	}
	return result
}

func anything(s *sim) mishap {
	if s.now < 3000*ms && s.rng.IntN(7) == 0 {
		return mishap(1 + s.rng.IntN(mishapsToDraw))
	}
	return none
}

// once gives one request a mishap, in the middle of the load.
func once(m mishap) func(*sim) mishap {
	done := false
	return func(s *sim) mishap {
		if done || s.now < 300*ms {
			return none
		}
		done = true
		return m
	}
}

func TestTheIdempotentPathNeverLosesRepeatsOrReorders(t *testing.T) {
	var gaveUp int64
	for seed := range uint64(1200) {
		c := []props.Client{props.Java, props.Librdkafka}[seed%2]
		given := map[string]string{"enable.idempotence": "true", "linger.ms": fmt.Sprint(seed % 7)}
		patient := seed%3 == 0
		switch seed % 6 {
		case 1, 2:
			given["request.timeout.ms"], given["delivery.timeout.ms"] = "200", "400"
		case 4, 5:
			given["retries"] = "2"
		}
		if seed%100 < 4 {
			given["compression.type"] = []string{"gzip", "snappy", "lz4", "zstd"}[seed%100]
		}
		r := simulate(t, seed, c, given, anything)
		for _, n := range []check.Name{check.Lost, check.Corrupt, check.Duplicated, check.ReorderedInLog, check.Split} {
			if f := r.Findings[n]; f.Count > 0 || f.Unjudged {
				t.Fatalf("seed %d, %s %v: %d %v", seed, c, given, f.Count, n)
			}
		}
		if gaveUp += r.Counts.Sent - r.Counts.Acked; patient && r.Counts.Acked != r.Counts.Sent {
			t.Fatalf("seed %d, %s: only %d records were acked", seed, c, r.Counts.Acked)
		}
	}
	if gaveUp == 0 {
		t.Error("no batch was ever given up on, so epoch bumps went untested")
	}
}

func TestWithoutIdempotenceEachClientFailsItsOwnWay(t *testing.T) {
	for _, c := range []struct {
		client            props.Client
		property, value   string
		mishap            mishap
		reorders, repeats bool
		dropsSome         bool
	}{
		// Java puts failed batches back reversed; librdkafka puts them back in order.
		{client: props.Java, property: "max.in.flight.requests.per.connection", value: "5", mishap: hangs, reorders: true, repeats: true},
		{client: props.Librdkafka, property: "max.in.flight", value: "5", mishap: hangs, repeats: true},
		{client: props.Java, property: "max.in.flight.requests.per.connection", value: "1", mishap: hangs, repeats: true},
		// Both reorder when one request is refused and the next succeeds.
		{client: props.Java, property: "max.in.flight.requests.per.connection", value: "5", mishap: refused, reorders: true},
		{client: props.Librdkafka, property: "max.in.flight", value: "5", mishap: refused, reorders: true},
		{client: props.Java, property: "max.in.flight.requests.per.connection", value: "1", mishap: refused},
		// A leader change uses up a retry in Java, and none in librdkafka.
		{client: props.Java, property: "retries", value: "0", mishap: leaderMoves, dropsSome: true},
		{client: props.Librdkafka, property: "retries", value: "0", mishap: leaderMoves, reorders: true},
	} {
		var total [check.Names]int64
		for seed := range uint64(40) {
			r := simulate(t, seed, c.client, map[string]string{"enable.idempotence": "false", c.property: c.value}, once(c.mishap))
			for n := range check.Names {
				total[n] += r.Findings[n].Count
			}
		}
		if total[check.ReorderedInLog] > 0 != c.reorders || total[check.Duplicated] > 0 != c.repeats ||
			total[check.Undelivered] > 0 != c.dropsSome || total[check.Lost] > 0 {
			t.Errorf("%+v: findings %v", c, total)
		}
	}
}

func TestJavaWithOneInFlightNeverReorders(t *testing.T) {
	for seed := range uint64(200) {
		r := simulate(t, seed, props.Java, map[string]string{"enable.idempotence": "false", "max.in.flight.requests.per.connection": "1"}, anything)
		if n := r.Findings[check.ReorderedInLog].Count; n > 0 || r.Counts.Acked != r.Counts.Sent {
			t.Fatalf("seed %d: %d reordered, %d acked", seed, n, r.Counts.Acked)
		}
	}
}

func TestWhenTheBrokerLosesAckedRecordsJavaGoesOnAndLibrdkafkaStops(t *testing.T) {
	for c, goesOn := range map[props.Client]bool{props.Java: true, props.Librdkafka: false} {
		truncated := false
		r := simulate(t, 1, c, map[string]string{"enable.idempotence": "true"}, func(s *sim) mishap {
			if !truncated && s.now > 300*ms {
				truncated = true
				for i := range s.logs {
					s.logs[i].recent = s.logs[i].recent[:min(len(s.logs[i].recent), 1)]
				}
			}
			return none
		})
		if r.Counts.Acked == r.Counts.Sent != goesOn {
			t.Errorf("%s: %+v", c, r.Counts)
		}
	}
}
