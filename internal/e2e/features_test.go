package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/reports"
)

func TestFeatures(t *testing.T) {
	b := newBench(t)
	small := func(t *testing.T, words ...string) *reports.Result {
		return b.run(t, append([]string{
			"cluster.brokers=1", "cluster.config.log.retention.check.interval.ms=500", "cluster.config.log.initial.task.delay.ms=0",
			"duration=2s", "workload.rate=1000",
		}, words...)...)
	}

	for _, words := range []string{
		"producer.compression.type=gzip", "producer.compression.type=snappy", "producer.compression.type=lz4 client=librdkafka",
		"producer.compression.type=zstd producer.compression.zstd.level=9 workload.producers=3",
		"producer.acks=0", "workload.rate=max duration=null records=200000 app.handler=0s", "workload.size=500KiB workload.rate=20",
		"consumer.partition.assignment.strategy=cooperative-sticky consumer.auto.offset.reset=latest",
	} {
		t.Run(words, func(t *testing.T) {
			r := small(t, strings.Fields(words)...)
			if wantVerdict(t, r, reports.Pass); r.Records.Applied != r.Records.Sent {
				t.Errorf("%+v", r.Records)
			}
		})
	}

	transactions := []string{"client=franz-go", "workload.transaction={records: 50, abort: 30%}", "workload.producers=2"}
	t.Run("aborted records are neither lost nor lag", func(t *testing.T) {
		r := small(t, append(transactions, "consumer.isolation.level=read_committed")...)
		if wantVerdict(t, r, reports.Pass); r.Records.Aborted == 0 || r.Records.InLog != r.Records.Sent-r.Records.Aborted || r.Lag.Final != 0 {
			t.Errorf("%+v, final lag %d", r.Records, r.Lag.Final)
		}
	})
	t.Run("read_uncommitted applies aborted records", func(t *testing.T) {
		wantFailure(t, small(t, transactions...), "vanished", "aborted-read")
	})
	t.Run("retention is inconclusive, not loss", func(t *testing.T) {
		r := small(t, "duration=4s", "topic.config.retention.ms=1000", "topic.config.segment.ms=500")
		if wantVerdict(t, r, reports.Inconclusive); !strings.Contains(r.Reasons[0], "retention") {
			t.Error(r.Reasons)
		}
	})

	// A sample in which one key is a fifth of the traffic.
	sample := filepath.Join(t.TempDir(), "keys.txt")
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "%7d %s-é-%d\n", 1+124*max(1-i, 0), strings.Repeat("x", i%7), i)
	}
	must(t, os.WriteFile(sample, []byte(text.String()), 0o644))
	predict := func(t *testing.T, client string) (k reports.Keys) {
		must(t, json.Unmarshal(start(t, "keys", sample, "--partitions", "6", "--partitioner", client, "--handler", "2ms", "--format", "json").
			exits(t, 0).stdout.Bytes(), &k))
		return k
	}
	replay := []string{"workload.keys.file=" + sample, "topic.partitions=6"}

	for _, client := range []string{"java", "librdkafka"} {
		t.Run("keys land where the real "+client+" client puts them", func(t *testing.T) {
			imitated := small(t, append(replay, "client="+client)...)
			real := small(t, append(replay, "client="+client, realClient(t, client))...)
			wantVerdict(t, real, reports.Pass)
			for p, got := range real.Partitions {
				if got.Records != imitated.Partitions[p].Records {
					t.Errorf("partition %d has %d records, and %d when imitated", p, got.Records, imitated.Partitions[p].Records)
				}
			}
			if got, want := real.HotKeys[0].Partition, predict(t, client).Hottest[0].Partition; int(got) != want {
				t.Errorf("the hottest key is in partition %d, not %d", got, want)
			}
		})
	}
	t.Run("the predicted ceiling is that of a real run", func(t *testing.T) {
		ceiling := predict(t, "java").Layouts[0].Ceiling
		r := small(t, append(replay, "duration=6s", fmt.Sprintf("workload.rate=%.0f", 1.4*ceiling), "app.members=6", "app.handler=2ms", "warmup=0s")...)
		t.Logf("predicted %.0f records a second, and applied %.0f", ceiling, r.Throughput.Applied)
		if math.Abs(r.Throughput.Applied/ceiling-1) > 0.1 || r.Lag.Causes[0] != "hot-partition" {
			t.Errorf("the causes of lag are %v", r.Lag.Causes)
		}
	})
}
