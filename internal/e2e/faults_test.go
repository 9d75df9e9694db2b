package e2e

import (
	"testing"

	"github.com/orderbench/orderbench/reports"
)

func TestBrokerFaults(t *testing.T) {
	b := newBench(t)

	for _, real := range []bool{false, true} {
		name := map[bool]string{false: "the imitation", true: "the Java client"}[real]
		restart := func(t *testing.T, idempotence string) *reports.Result {
			words := []string{"duration=16s", "stop-broker@10s", idempotence}
			if real {
				words = append(words, realClient(t, "java"))
			}
			r := b.run(t, words...)
			if r.Producer.Imitation == real {
				t.Errorf("the producer is reported as %+v", r.Producer)
			}
			return r
		}
		t.Run(name+" reorders at a restart without idempotence", func(t *testing.T) {
			wantFailure(t, restart(t, "producer.enable.idempotence=false"), "reordered_in_log", "producer-retry")
		})
		t.Run(name+" is clean with it", func(t *testing.T) {
			wantVerdict(t, restart(t, "producer.enable.idempotence=null"), reports.Pass)
		})
	}

	t.Run("the other faults take effect and harm nothing", func(t *testing.T) {
		wantVerdict(t, b.run(t, "duration=22s", "workload.rate=1000", "consumer.group.protocol=consumer", "app.guard=version",
			"move-leader@1s", "slow-broker@3s,for=3s,target=follower", "kill-controller@7s,for=1s", "add-consumer@2s",
			"pause-broker@13s,for=3s,target=coordinator", "crash-consumer@9s", "cut-connections@18s", "delay@19s,for=1s"), reports.Pass)
	})
	t.Run("franz-go survives a rolling restart", func(t *testing.T) {
		wantVerdict(t, b.run(t, "duration=40s", "workload.rate=500", "client=franz-go", "rolling-restart@1s"), reports.Pass)
	})
}
