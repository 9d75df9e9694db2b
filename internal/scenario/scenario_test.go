package scenario

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/expect"
	"github.com/orderbench/orderbench/internal/measure"
)

func loadText(t *testing.T, text string, in Input) (*Scenario, error) {
	t.Helper()
	in.Source = filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(in.Source, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(in)
}

func mustLoad(t *testing.T, text string, in Input) *Scenario {
	t.Helper()
	s, err := loadText(t, text, in)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return s
}

func sets(pairs ...string) (in Input) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		in.Sets = append(in.Sets, Override{Flag: "--set", Key: key, Value: value})
	}
	return in
}

const sample = `name: payments
duration: 20s
workload:
  rate: 100
  size: 1KiB
producer:
  acks: 1
faults:
  - {at: 10s, do: kill-broker, for: 8s}
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := mustLoad(t, sample, Input{})
	for name, text := range map[string]string{
		"BOM":         "\ufeff" + sample,
		"UTF-16":      string(wide),
		"CRLF":        strings.ReplaceAll(sample, "\n", "\r\n"),
		"blank rows":  strings.ReplaceAll(sample, "\n", "  \n\n"),
		"markers":     "---\n" + sample + "---\n",
		"letter case": strings.NewReplacer("kill-broker", "Kill-Broker", "1KiB", "1 kib", "20s", "20S").Replace(sample),
		"dotted keys": strings.Replace(sample, "workload:\n  rate: 100\n  size", "workload.rate: '100'\nworkload.size", 1),
		"merge":       strings.Replace(sample, "  rate: 100", "  <<: {rate: 5, key: entity}\n  rate: 100", 1),
	} {
		if got := mustLoad(t, text, Input{}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives another scenario: %+v", name, got)
		}
	}
}

func TestEachProblemNamesItsLineAndCause(t *testing.T) {
	bomb := "a: &a [x,x]\nb: &b {a: *a, b: *a, c: *a, d: *a, e: *a, f: *a}\n"
	for i := 'c'; i < 'n'; i++ {
		bomb += strings.NewReplacer("N", string(i), "P", string(i-1)).Replace("N: &N {a: *P, b: *P, c: *P, d: *P, e: *P, f: *P}\n")
	}
	for text, want := range map[string]string{
		"workload:\n  rat: 5":          ":2:3: workload.rat: unknown key; did you mean workload.rate?",
		"Duration: 5s":                 ":1:1: Duration: unknown key; did you mean duration?",
		"rate: 5":                      "did you mean workload.rate?",
		"duration: 30":                 ":1:1: duration: \"30\": use a time with its unit",
		"topic: {partitions: 1.5}":     "use a whole number",
		"workload: {entities: 10.000}": "use a whole number",
		"workload: {key: entty}":       "did you mean entity?",
		"workload: {size: 2MiB}":       "raise topic.config.max.message.bytes",
		"duration: 5s\nrecords: 9":     "not both",
		"seed: 1\nseed: 2":             ":2:1: seed: set twice, here and on line 1",
		"seed: 1\n---\nseed: 2":        "a second YAML document",
		"workload:\n\trate: 5":         ":2:1: not valid YAML",
		"duration:5s":                  "a space after the colon",
		"workload: 5":                  "holds keys, not a value",
		"faults: kill-broker":          "write a list",
		"topic: {replication: 4}":      "4 replicas need as many brokers",
		"topic: {config: {cleanup.policy: [compact,delete]}}":     "a compacted topic",
		"topic: {config: {min.insync.replica: 2}}":                "did you mean min.insync.replicas?",
		"cluster: {config: {advertised.listeners: x}}":            "orderbench sets this itself",
		"cluster: {config: {num.io.thread: 2}}":                   "did you mean num.io.threads?",
		"producer:\n  enable.idempotence: true\n  acks: 1":        ":3:3: producer.acks: enable.idempotence=true needs acks=all",
		"producer: {enable.idempotance: true}":                    "did you mean enable.idempotence?",
		"faults:\n- {at: 40s, do: kill-broker}":                   ":2:4: faults.0.at: 40s is not before the end",
		"faults:\n- {at: 1s, do: kill-brokr}":                     "did you mean kill-broker?",
		"faults:\n- {do: kill-broker}":                            "this fault needs at",
		"faults:\n- {at: 1s, do: kill-broker, target: 4}":         "a number from 1 to 3",
		"faults:\n- {at: 1s, do: kill-broker, drain: true}":       "not a key of this fault",
		"faults:\n- {at: 1s, do: kill-broker, every: 5s}":         "must be longer than the fault lasts",
		"faults:\n- {at: 1s, do: replay-dlq}":                     "needs dead letters",
		"expect: {latency.p98: 1s}":                               "did you mean latency.p9",
		"expect: {latency.p99: < 2}":                              `use "< 2s"`,
		"expect: {ledger.wrong_declines: 0}":                      "only with app.sink: ledger",
		"app: {commit: after}\nconsumer.enable.auto.commit: true": "contradicts app.commit",
		"fix: {workload.kee: entity}":                             "did you mean workload.key?",
		"a: &a {b: *a}":                                           "nested deeper",
		bomb:                                                      "nested deeper",
		"#" + strings.Repeat("x", MaxFileSize):                    "larger than 1 MiB",
	} {
		if _, err := loadText(t, text, Input{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %.300v, want %s", text, err, want)
		}
	}
}

func TestAllProblemsComeAtOnceAndNoneFollowsFromAnother(t *testing.T) {
	in := sets("app.members=0")
	in.Faults, in.Embedded = []string{"stop-broker@40s", "soon"}, true
	_, err := loadText(t, "duration: a minute\ntopic: {replication: 9}\nproducer: {sasl.jaas.confg: hunter2}\nmystery: 1", in)
	if problems, _ := errors.AsType[Problems](err); len(problems) != 7 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v", err)
	}
}

func TestOverrides(t *testing.T) {
	in := sets("records=500", "producer.acks=null", "faults.0.at=1s", "workload={key: none}", "cluster.brokers=1")
	in.Faults = []string{"crash-consumer@2s,for=1s,target=2"}
	s := mustLoad(t, sample, in)
	want := []chaos.Fault{
		{Do: "kill-broker", At: time.Second, Target: "leader", For: 8 * time.Second},
		{Do: "crash-consumer", At: 2 * time.Second, Target: "2", For: time.Second},
	}
	if s.Length() != 5*time.Second || !s.Producer.Typed.Idempotent || s.Expect["duplicated"] != "0" || !s.Unkeyed() ||
		s.Topic.Replication != 1 || s.Topic.Config["min.insync.replicas"] != "1" || !reflect.DeepEqual(s.Faults, want) {
		t.Errorf("%+v", s)
	}
}

func TestAWrittenScenarioLoadsBackTheSame(t *testing.T) {
	inputs := []Input{
		{}, {Chaos: true}, sets("name=null: #x", "records=10", "workload.rate=max", "consumer.group.protocol=consumer", "expect.lost=> 0"),
		sets("client=franz-go", "workload.transaction={records: 9, abort: 7%}", "workload.command=", "app.handler=lognormal(100us, 2ms)"),
		sets("workload.command=sh -c 'echo \"a b\"'", "producer.partitioner.class=x.Y"),
	}
	for _, name := range Catalogue() {
		inputs = append(inputs, Input{Source: name}, Input{Source: name, Fixed: true})
	}
	for _, in := range inputs {
		want, err := Load(in)
		if err != nil {
			t.Fatal(err)
		}
		text, err := want.YAML()
		if err != nil {
			t.Fatal(err)
		}
		got := mustLoad(t, string(text), Input{})
		if want.Name == "" {
			got.Name = ""
		}
		if !maps.Equal(got.Values(), want.Values()) || !reflect.DeepEqual(got.Faults, want.Faults) || !maps.Equal(got.Expect, want.Expect) {
			t.Errorf("%+v came back different from:\n%s", in, text)
		}
	}
}

func TestSecretsAreNotWritten(t *testing.T) {
	s := mustLoad(t, "cluster.config.ssl.keystore.password: hunter2\nworkload.command: sh\nproducer.sasl.password: hunter2", Input{})
	text, err := s.YAML()
	if all := string(text) + s.Values()["producer.sasl.password"] + s.Redact("bad hunter2"); err != nil || strings.Contains(all, "hunter2") {
		t.Errorf("%v\n%s", err, all)
	}
}

func TestChaosImpairsOneBrokerAtATimeAndRepeats(t *testing.T) {
	drawn := map[string]bool{}
	for _, seed := range strings.Fields("1 2 3 4 5 6 7 8 9 10") {
		in := sets("duration=5m", "seed="+seed)
		in.Chaos = true
		s := mustLoad(t, "", in)
		var free time.Duration
		for _, f := range s.Faults {
			kind, _ := chaos.KindOf(f.Do)
			if drawn[f.Do] = true; f.At+f.For >= s.Duration || (kind.NeedsContainers() && f.At < free) {
				t.Fatalf("seed %s: %+v overlaps the end or another broker fault", seed, f)
			} else if kind.NeedsContainers() {
				free = f.At + f.For + 10*time.Second
			}
		}
		if !reflect.DeepEqual(s.Faults, mustLoad(t, "", in).Faults) {
			t.Errorf("seed %s drew two schedules", seed)
		}
	}
	if len(drawn) != len(chaos.Kinds())-2 || drawn["add-partitions"] || drawn["replay-dlq"] {
		t.Errorf("drew %v", drawn)
	}
}

func TestTheManualNamesEverything(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual strings.Builder
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual.Write(text)
	}
	names := append(Catalogue(), measure.Causes()...)
	for _, k := range append(defaults().keys(), faultKeys(new(chaos.Fault))...) {
		names = append(names, k.path)
	}
	for _, k := range chaos.Kinds() {
		names = append(names, k.Default.Do)
	}
	for _, m := range expect.Metrics() {
		if !strings.HasPrefix(m.Name, "latency.") {
			names = append(names, m.Name)
		}
	}
	for c := range check.Causes {
		names = append(names, c.String())
	}
	for _, name := range names {
		if !strings.Contains(manual.String(), "`"+name+"`") {
			t.Errorf("the manual does not mention `%s`", name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	for _, name := range Catalogue() {
		text, _ := Entry(name)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := loadText(t, text, Input{})
		if err != nil {
			return
		}
		written, err := s.YAML()
		if err != nil {
			t.Fatal(err)
		}
		mustLoad(t, string(written), Input{})
	})
}
