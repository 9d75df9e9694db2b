package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/orderbench/orderbench/internal/client"
)

// tools sets a whole run against ProducerPerformance and ConsumerPerformance together.
func (b *bencher) tools() error {
	for _, c := range []struct{ size, records int }{{100, 20_000_000}, {1024, 2_000_000}} {
		// With no file of payloads, the tool spends most of its time making random bytes.
		var payloads bytes.Buffer
		for range 10_000 {
			payloads.WriteString(strings.Repeat(rand.Text(), c.size)[:c.size] + "\n")
		}
		file := filepath.Join(b.dir, "payloads")
		if err := os.WriteFile(file, payloads.Bytes(), 0o644); err != nil {
			return err
		}
		costs, err := inTurn(b.seeds, b.whole(c.records, fmt.Sprint("--size=", c.size)), func() (cost, error) { return b.kafkaTools(file, c.records) })
		if err != nil {
			return err
		}
		each := func(i int) float64 { return float64(costs[i].cpu) / float64(c.records) }
		b.compare(fmt.Sprintf("CPU for a record of %d B, against Kafka's two tools", c.size), "ns", each(0), each(1), 0.5)
	}
	return nil
}

// kafkaTools runs both from the broker's image, on the host's network, with the flags of Kafka's scripts.
func (b *bencher) kafkaTools(payloads string, records int) (c cost, err error) {
	const script = `tool() {
		java -Xmx512M -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 -XX:MaxInlineLevel=15 \
			-cp '/opt/kafka/libs/*' "org.apache.kafka.tools.$1" --bootstrap-server "$BROKER" --topic "$TOPIC" --num-records "$RECORDS" "${@:2}"
	}
	exec 2>&1
	TIMEFORMAT=$'\nuser %U\nsystem %S'
	time { tool ProducerPerformance --throughput -1 --payload-file /payloads --command-property "$@" && tool ConsumerPerformance --timeout 60000; }`
	err = withTopic(b.ctx, b.lab, b.plain, func(target client.Target) error {
		_, out, err := timed(b.ctx, 0, "docker", append([]string{
			"run", "--rm", "--network=host", "--volume", payloads + ":/payloads:ro", "--env=BROKER=" + b.broker.Bootstrap, "--env=TOPIC=" + target.Topic,
			fmt.Sprint("--env=RECORDS=", records), b.broker.Image, "bash", "-c", script, "tools",
		}, producerSettings...)...)
		if err == nil && (!bytes.Contains(out, fmt.Appendf(nil, "%d records sent", records)) || !bytes.Contains(out, fmt.Appendf(nil, ", %d, ", records))) {
			return fmt.Errorf("the tools did not move %d records:\n%s", records, out)
		}
		c.cpu = time.Duration((figureAfter(out, "user") + figureAfter(out, "system")) * float64(time.Second))
		return err
	})
	return c, err
}
