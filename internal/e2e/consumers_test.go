package e2e

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orderbench/orderbench/internal/lab"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

func realConsumer(t *testing.T, client string) string {
	t.Helper()
	command, err := lab.RealClient(root, client, props.ConsumerRole)
	need(t, err)
	return "app.command=" + command
}

// Each case runs with the real consumer and with the built-in member at once, and both must agree
// with what is expected.
func TestLongRealConsumersAndTheBuiltInMemberAgree(t *testing.T) {
	b := newBench(t)
	for _, client := range []string{"java", "librdkafka"} {

		for _, c := range []struct {
			name, entry    string
			fixed          bool
			words          []string
			finding, cause string
		}{
			{"commit-ahead", "commit-ahead", false, nil, "skipped", "commit-ahead"},
			{"its fix", "commit-ahead", true, nil, "", ""},
			{"zombie-consumer", "zombie-consumer", false, nil, "zombie", "handover"},
			{"its fix", "zombie-consumer", true, nil, "", ""},
			{"auto-commit and a slow handler", "commit-ahead", true, []string{"app.commit=auto", "consumer.auto.commit.interval.ms=100", "workload.rate=4", "app.handler=400ms"},
				map[string]string{"librdkafka": "skipped"}[client], map[string]string{"librdkafka": "commit-ahead"}[client]},
		} {
			t.Run(client+" "+c.name, func(t *testing.T) {
				words := append([]string{"cluster.brokers=1", "client=" + client, "workload.rate=400", "workload.entities=200", "app.members=2", "app.handler=200us"}, c.words...)
				var both sync.WaitGroup
				for who, words := range map[string][]string{"built-in": words, "real": append(slices.Clone(words), realConsumer(t, client))} {
					both.Go(func() {
						t.Run(who, func(t *testing.T) {
							r := b.runFrom(t, scenario.Input{Source: c.entry, Fixed: c.fixed}, words...)
							if c.finding == "" {
								wantVerdict(t, r, reports.Pass)
							} else {
								wantFailure(t, r, c.finding, c.cause)
							}
						})
					})
				}
				both.Wait()
			})
		}
	}

	unwaited := []string{"cluster.brokers=1", "client=librdkafka", "workload.rate=400", "workload.entities=200", "app.members=2", realConsumer(t, "librdkafka") + " --no-wait"}
	t.Run("with no wait, a handover is still judged", func(t *testing.T) {
		wantVerdict(t, b.run(t, append(unwaited, "duration=9s", "restart-consumer@1s,for=1s")...), reports.Pass)
	})
	t.Run("with no wait, order across partitions is unknown", func(t *testing.T) {
		r := b.run(t, append(unwaited, "duration=2s", "workload.key=random", "expect.split=any", "expect.reordered=any")...)
		if wantVerdict(t, r, reports.Inconclusive); !strings.Contains(r.Reasons[0], "order across processes is unknown") {
			t.Error(r.Reasons)
		}
	})
}

func TestLongARelayFollowsLeadersAndReordersAsTheImitationDoes(t *testing.T) {
	b := newBench(t)
	for _, client := range []string{"java", "librdkafka"} {
		r := b.run(t, "client="+client, realClient(t, client), "duration=8s", "workload.rate=1000", "workload.entities=50", "producer.enable.idempotence=false",
			"producer.linger.ms=50",
			"move-leader@1s", "delay@3s,for=4s,by=150ms,target=producers", "refuse-produce@3s")
		wantFailure(t, r, "reordered_in_log", "producer-retry")
		for _, f := range r.Faults {
			if !f.TookEffect {
				t.Errorf("%s: %+v", client, f)
			}
		}
	}
}
