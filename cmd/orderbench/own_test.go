package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/orderbench/orderbench/reports"
)

func file(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

// external is the flags for a cluster that orderbench did not start.
func external(t *testing.T) string {
	fake, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.GroupMinSessionTimeout(time.Second))
	must(t, err)
	t.Cleanup(fake.Close)
	return " --cluster external --brokers " + strings.Join(fake.ListenAddrs(), ",") + " "
}

func TestAConfigurationIsRunAsItsClientWould(t *testing.T) {
	t.Parallel()
	const spring = "../../examples/config/application.yml"
	out := filepath.Join(t.TempDir(), "run")
	r := decode[reports.Result](t, orderbench(t, 0, quick+"--members 2 --profile prod --set producer.linger.ms=1 --format json --config "+spring+" --out "+out))
	for key, want := range map[string]string{
		"producer.acks": "1", "producer.enable.idempotence": "false", "producer.batch.size": "32768", "producer.linger.ms": "1", "app.concurrency": "3",
		"app.commit": "each", "consumer.session.timeout.ms": "45000", "consumer.auto.offset.reset": "latest", "consumer.group.id": "", "producer.security.protocol": "",
	} {
		if r.Settings[key] != want {
			t.Errorf("%s is %q, not %q", key, r.Settings[key], want)
		}
	}
	says(t, strings.Join(r.Notes, " "), "client java, because", "spring.kafka.producer.enable-idempotence ("+spring+":30) is not applied")
	again := decode[reports.Result](t, orderbench(t, 0, "run --cluster embedded --format json "+filepath.Join(out, "scenario.yaml")))
	delete(again.Settings, "name") // the file's
	if !maps.Equal(again.Settings, r.Settings) {
		t.Errorf("the saved scenario runs as %v, not %v", again.Settings, r.Settings)
	}

	kcat := decode[reports.Result](t, orderbench(t, 0, quick+"--format json --set producer.acks=1 --set app.commit=after ../../examples/config/kcat.conf"))
	if kcat.Producer.Client != "librdkafka" || kcat.Settings["producer.acks"] != "1" || kcat.Settings["app.commit"] != "after" {
		t.Errorf("%v", kcat.Settings)
	}
	says(t, orderbench(t, 0, "compare --cluster embedded --duration 300ms --rounds 1 "+file(t, "a.properties", "linger.ms=1")+" "+file(t, "b.properties", "linger.ms=2")).stdout,
		"producer.linger.ms=1", "producer.linger.ms=2")
}

func TestEveryRiskNamesAnEntryThatTheConfigurationFails(t *testing.T) {
	t.Parallel()
	risky, safe := file(t, "risky.properties", "acks=1"), file(t, "safe.properties", "acks=all")
	review := decode[reports.Config](t, orderbench(t, 0, "config --format json ../../examples/config/kcat.conf "+risky))
	for _, risk := range review.Risks {
		orderbench(t, 0, "scenarios "+risk.Scenario)
	}
	fits(t, orderbench(t, 0, "config "+risky).stdout)
	says(t, orderbench(t, 0, "config "+file(t, "a.properties", "acks=${NONE}")).stdout, "may hide more: acks")
	const retries = "run retry-duplicates --cluster embedded --set expect.duplicated=0 --config "
	orderbench(t, 1, retries+risky)
	orderbench(t, 0, retries+safe)
}

func TestWhatIsRefusedBeforeAnyConnection(t *testing.T) {
	t.Parallel()
	const nowhere = "run --cluster external --brokers 127.0.0.1:1 "
	lacking := file(t, "a.properties", "bootstrap.servers=${NONE}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=M required username=u password=\"${NONE}\";")
	for line, phrase := range map[string]string{
		"run --cluster external --config " + lacking:                                                  "a.properties:4: producer.sasl.jaas.config: ${NONE} has no value",
		"run --cluster external --config " + file(t, "a.properties", "bootstrap.servers=127.0.0.1:1"): "needs --brokers",
		"run --brokers 127.0.0.1:1":                                                                   "only with --cluster external",
		"run --cluster external --brokers kafka":                                                      "host:port",
		nowhere + "--fault kill-broker@1s":                                                            "never touches",
		nowhere + "--fault move-leader@1s":                                                            "never touches",
		nowhere + "--rate max":                                                                        "--max-rate max",
		nowhere + "--rate 'ramp(1, 20000)'":                                                           "raise --max-rate",
		nowhere + "--duration 1h":                                                                     "raise --max-bytes",
		nowhere + "--partitions 60 --fault add-partitions@1s":                                         "comes to 120 partitions",
		nowhere + "--shard 0/10":                                                                      "comes to 120 partitions",
		nowhere + "--shard 2/2":                                                                       "count from 0",
		nowhere + "--set producer.sasl.mechanism=PLAIN":                                               "without security.protocol",
		quick + "--shard 0/2":                                                                         "--cluster external",
		quick + "--config " + file(t, "a.properties", "acks=${NONE}"):                                 "a.properties:1: producer.acks: ${NONE} has no value",
		quick + "--config " + file(t, "a.properties", "partitioner.class=a.B"):                        "--set producer.partitioner.class=null",
		quick + "--set app.command=sh --set app.workers=2":                                            "which app.command replaces",
		quick + "--metrics nonsense":                                                                  "--metrics",
		"config " + file(t, "a.properties", "acks=2"):                                                 "a.properties:1: acks",
		"merge " + t.TempDir():                                                                        "none of these is a shard",
	} {
		says(t, orderbench(t, 2, line).stderr, phrase)
	}
	orderbench(t, 0, quick+"--config "+lacking)
}

func TestAConsumerThatBreaksTheContractEndsTheRun(t *testing.T) {
	t.Parallel()
	for script, phrase := range map[string]string{
		"echo $ORDERBENCH_PROPERTIES >&2; exit 7":     `ended before it printed "assigned": exit status 7; its last words: auto.offset.reset=earliest enable.auto.commit=false group.id=orderbench-`,
		"echo assigned x; sleep 60":                   "partitions are numbers",
		"echo apply 0 0 00; sleep 60":                 "has not printed that partition 0 was assigned",
		"echo assigned 0; echo apply 0 0 z; sleep 60": "in hexadecimal",
		"echo assigned":                               "keeps ending by itself",
	} {
		says(t, orderbench(t, 4, quick+"--members 1 --set consumer.group.id=production --set app.command="+file(t, "consumer", "#!/bin/sh\n"+script)).stderr, phrase)
	}
}

func TestShardsAddUpAndAnyDoubtIsInconclusive(t *testing.T) {
	t.Parallel()
	dir, odd, on := t.TempDir(), t.TempDir(), external(t)
	shard := func(i int) string { return filepath.Join(dir, fmt.Sprint(i)) + " " }
	run := "run --duration 2s --rate 1000 --entities 30 --members 1 --format json" + on
	shards := make([]reports.Result, 3)
	t.Run("shards", func(t *testing.T) {
		var all sync.WaitGroup
		for i := range shards {
			all.Go(func() {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					shards[i] = decode[reports.Result](t, orderbench(t, 0, run+fmt.Sprintf("--shard %d/3 --out %s", i, shard(i))))
				})
			})
		}
		all.Wait()
	})
	owners, worst := map[string]bool{}, 0.0
	for _, s := range shards {
		for _, key := range s.HotKeys {
			owners[key.Key] = true
		}
		worst = max(worst, s.Latency.EndToEnd.Max)
	}
	r := decode[reports.Result](t, orderbench(t, 0, "merge --format json "+dir))
	if r.Records.Applied != 2000 || len(owners) != 30 || len(r.Partitions) != 36 || r.Latency.EndToEnd.Max != worst ||
		r.Latency.Ack.Records != shards[0].Latency.Ack.Records+shards[1].Latency.Ack.Records+shards[2].Latency.Ack.Records {
		t.Errorf("%d entities, %+v, %+v", len(owners), r.Records, r.Latency)
	}
	for _, format := range reports.Formats() {
		orderbench(t, 0, "merge --format "+format+" "+dir)
	}

	says(t, orderbench(t, 3, "merge "+shard(0)+shard(2)).stdout, "shard 1/3 is missing")
	says(t, orderbench(t, 3, "merge "+dir+" "+shard(1)).stdout, "shard 1 is there twice", "2,000 sent")
	says(t, orderbench(t, 0, run+"--set expect.throughput.produced=900 --shard 1/3 --out "+odd+"/other").stdout, "merge judges it")
	says(t, orderbench(t, 3, "merge "+shard(0)+odd+"/other "+shard(2)).stdout, "its expect.throughput.produced is")
	orderbench(t, 1, run+"--key random --shard 1/3 --out "+odd+"/failed")
	says(t, orderbench(t, 1, "merge "+dir+" "+odd+"/failed").stdout, "FAIL:", "unstable-key")
}
