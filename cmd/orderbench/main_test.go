package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/reports"
)

type outcome struct{ stdout, stderr string }

// orderbench runs a command line, written as for a shell, and checks its exit code.
func orderbench(t *testing.T, code int, line string) outcome {
	t.Helper()
	return withInput(t.Context(), t, code, line, "")
}

func withInput(ctx context.Context, t *testing.T, code int, line, stdin string) outcome {
	t.Helper()
	args, err := shellquote.Split(line)
	must(t, err)
	var stdout, stderr bytes.Buffer
	if got := execute(ctx, args, strings.NewReader(stdin), &stdout, &stderr); got != code {
		t.Fatalf("orderbench %s: exit %d, not %d\n%s\n%s", line, got, code, &stderr, &stdout)
	}
	return outcome{stdout.String(), stderr.String()}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t *testing.T, o outcome) (document T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(o.stdout), &document))
	return document
}

// says checks for phrases, wherever the lines happen to be wrapped.
func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func fits(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if utf8.RuneCountInString(line) > 101 && !strings.HasPrefix(line, "    ") || strings.Contains(line, "\x1b") {
			t.Errorf("this line is too wide, or has an escape code: %q", line)
		}
	}
}

const quick = "run --cluster embedded --duration 1s --rate 2000 "

func TestASavedRunIsJudgedAgainTheSame(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's new")
	out := shellquote.Join(dir)
	live := orderbench(t, 1, quick+"--key random --entities 20 --format json --out "+out)
	saved, err := os.ReadFile(filepath.Join(dir, "result.json"))
	must(t, err)
	if again := orderbench(t, 1, "check --format json "+out).stdout; live.stdout != string(saved) || again != live.stdout {
		t.Error("run, result.json and check do not agree")
	}
	r := decode[reports.Result](t, live)
	if len(r.Findings) != 13 || r.Findings["reordered"].Causes["unstable-key"] == 0 || r.Records.Sent != 2000 || !r.Cluster.Simulated {
		t.Errorf("%+v", r)
	}

	report := orderbench(t, 0, "report "+out).stdout
	says(t, report, "FAIL:", "simulated", "an imitation of the Java client", "Cause: unstable-key", "Would more consumers help?")
	fits(t, report)
	explanation := orderbench(t, 0, "explain --entity account-1 "+out).stdout
	says(t, explanation, "split, account-1:", "Fix: Key every record")
	_, rerun, _ := strings.Cut(explanation, "    orderbench ")
	if again := decode[reports.Result](t, orderbench(t, 1, strings.TrimSpace(rerun)+" --format json")); again.Partitions[3].Records != r.Partitions[3].Records {
		t.Error("the command to run it again gave another workload")
	}
	orderbench(t, 0, "check --set expect.split=any --set expect.reordered=any --set expect.wrong_state=any "+out)
	says(t, orderbench(t, 2, quick+"--out "+out).stderr, "never overwritten")
}

func TestADamagedRunNeverPasses(t *testing.T) {
	t.Parallel()
	intact := filepath.Join(t.TempDir(), "run")
	orderbench(t, 0, quick+"--out "+intact)
	for _, name := range []string{"sends", "log", "deliveries", "events"} {
		for how, spoil := range map[string]func([]byte) []byte{
			"empty":   func([]byte) []byte { return nil },
			"halved":  func(b []byte) []byte { return b[:len(b)/2] },
			"clipped": func(b []byte) []byte { return b[:len(b)-8] },
			"flipped": func(b []byte) []byte { b[len(b)/2]++; return b },
		} {
			dir := filepath.Join(t.TempDir(), how)
			must(t, os.CopyFS(dir, os.DirFS(intact)))
			path := filepath.Join(dir, "history", name)
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, spoil(data), 0o644))
			says(t, orderbench(t, 3, "check "+dir).stdout, "the "+name+" file is")
			says(t, orderbench(t, 0, "report "+dir).stdout, "INCONCLUSIVE")
		}
	}
	says(t, orderbench(t, 2, "check "+t.TempDir()).stderr, "holds no saved run")
}

// Every later release must open this run, whole.
func TestARunSavedInEachFormatStillOpens(t *testing.T) {
	t.Parallel()
	for format := 1; format <= history.Format; format++ {
		stillOpens(t, fmt.Sprint("testdata/format-", format))
	}
	orderbench(t, 1, "run testdata/format-1/scenario.yaml --cluster embedded")
}

func stillOpens(t *testing.T, dir string) {
	saved, err := os.ReadFile(dir + "/result.json")
	must(t, err)
	then := decode[reports.Result](t, outcome{stdout: string(saved)})
	now := decode[reports.Result](t, orderbench(t, 1, "check --format json "+dir))
	if now.Records != then.Records || now.Latency != then.Latency || now.Lag.Peak != then.Lag.Peak ||
		strings.Join(now.Reasons, ";") != strings.Join(then.Reasons, ";") || len(now.Faults) != len(then.Faults) || len(now.Rebalances) != len(then.Rebalances) {
		t.Errorf("it now reads as %+v", now)
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	const brisk = "--set consumer.session.timeout.ms=900 --set consumer.heartbeat.interval.ms=100 "
	for _, c := range []struct {
		flags string
		code  int
		says  string
	}{
		{"--client franz-go --set workload.producers=3", 0, "All 2,000 records were applied once and in order"},
		{"--client librdkafka --set app.commit=auto --set consumer.auto.commit.interval.ms=100", 0, "an imitation of librdkafka"},
		{"--set 'expect.latency.p99=< 1us'", 1, "A threshold broke: latency.p99"},
		{"--set app.handler=20ms --set drain=1s", 3, "the consumers did not finish the log"},
		{"--set app.handler=20ms --set drain=1s --set expect.lag.peak=100", 1, "lag.peak"},
		{"--rate 0.5 --duration 4s --entities 1 --fault cut-connections@1s,target=consumers", 3, "nothing was sent there"},
		{"--rate 1", 3, "too little traffic"},
		{brisk + "--fault crash-consumer@500ms,for=0s", 0, "redelivered"},
		{brisk + "--fault crash-consumer@500ms,for=0s --set app.commit=before", 1, "cause: commit-ahead"},
		{"--set consumer.heartbeat.interval.ms=100 --fault restart-consumer@300ms,for=100ms --set app.sink=ledger", 0, "applied once and in order, through 1 fault"},
		{brisk + "--duration 3s --fault freeze-consumer@200ms,for=2500ms", 1, "already been replaced"},
		{brisk + "--duration 3s --fault stall-handler@200ms,for=2500ms --set consumer.max.poll.interval.ms=300", 1, "already been replaced"},
		{"--set app.failure.rate=5% --set app.failure.then=swallow", 1, "committed past and never handled"},
		{"--set app.failure.rate=5% --set app.failure.then=dead-letter --fault replay-dlq@500ms", 1, "cause: replay"},
		{"--set app.failure.rate=5% --set app.failure.then=dead-letter --fault replay-dlq@500ms --set app.guard=version", 0, "after a replay"},
		{"--entities 9 --set app.workers=4 --set app.dispatch=any --set 'app.handler=exp(1ms)' --set app.guard=version --set app.sink=ledger", 1, "wrong state"},
		{"--entities 9 --set app.workers=4 --set app.dispatch=key --set 'app.handler=exp(1ms)' --set app.sink=ledger", 0, "once and in order"},
		{"--set workload.handover.at=500ms --set workload.handover.partitioner=sarama", 1, "partitioner-mismatch"},
		{"--fault drop-replies@100ms --fault refuse-produce@200ms --fault delay@300ms,by=20ms", 0, "(synthetic)"},
		{"--fault drop-replies@100ms --set producer.acks=1 --set expect.duplicated=0", 1, "duplicated"},
		{"--fault cut-connections@100ms,for=1s,target=producers --set producer.request.timeout.ms=200 --set producer.delivery.timeout.ms=300", 1, "never-acked"},
		{"--fault cut-connections@100ms,for=1s,target=producers --set producer.buffer.memory=20000 --set producer.max.block.ms=5 --rate 300", 1, "max.block.ms passed"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Parallel()
			report := orderbench(t, c.code, quick+c.flags).stdout
			says(t, report, c.says)
			fits(t, report)
		})
	}
}

// interrupter ends a context when the load begins.
type interrupter struct{ interrupt context.CancelFunc }

func (i interrupter) Write(p []byte) (int, error) {
	if bytes.HasSuffix(p, []byte("load\n")) {
		i.interrupt()
	}
	return len(p), nil
}

func TestAnInterruptedRunNeverPasses(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout bytes.Buffer
	if code := execute(ctx, strings.Fields(quick+"--duration 10m --fault crash-consumer@5m"), nil, &stdout, interrupter{cancel}); code != 3 {
		t.Errorf("exit %d", code)
	}
	says(t, stdout.String(), "the run was interrupted")

	out := filepath.Join(t.TempDir(), "run")
	withInput(ctx, t, 3, quick+"--out "+out, "")
	if _, err := os.Stat(out); err == nil {
		t.Error("a run that never began left its directory")
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"run --fault kill-broker@10s --cluster embedded":                "the embedded cluster has none",
		"run --cluster embedded --rate 1e6 --duration 1h --size 100KiB": "GB of memory",
		"run --cluster docker":                                          "use one of containers, embedded",
		"run --rate":                                                    "needs an argument",
		"run --set acks --key nobody":                                   "2 problems",
		"run unkeyd":                                                    "did you mean unkeyed?",
		"run --fixed":                                                   "name a scenario that has a fix",
		"run --cluster embedded --keep":                                 "cannot keep",
		"scenarios nothing":                                             "not an entry",
		"rum":                                                           "unknown command",
		"check testdata --set seed=1":                                   "holds no saved run",
		"keys - --partitions 0":                                         "--partitions",
		"explain testdata/format-1 --entity x":                          "this run has account-0 to",
	} {
		o := orderbench(t, 2, line)
		if says(t, o.stderr, want); o.stdout != "" {
			t.Errorf("%s printed %q", line, o.stdout)
		}
	}
}

func TestWithoutDockerARunFailsAndTheDemoSaysWhatItChose(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none.sock"))
	t.Setenv("ORDERBENCH_IMAGE", "")
	if said := orderbench(t, 4, "run").stderr; strings.Count(said, "\n") != 1 || !strings.Contains(said, "--cluster embedded") {
		t.Errorf("not one sentence with a remedy: %s", said)
	}
	o := orderbench(t, 0, "demo")
	says(t, o.stderr, "using the embedded, simulated cluster")
	says(t, o.stdout, "simulated", "withdrawal 900", "DECLINED", "keyed by account")
	fits(t, o.stdout)
}

func TestACommandThatBreaksItsContractIsTheHarnesssFailure(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"echo $ORDERBENCH_PROPERTIES >&2; exit 9":                   "ended before it printed \"ready\": exit status 9; its last words: sasl.password=(redacted)",
		"echo ready; read a; exit 0":                                "workload.command",
		"echo ready; while read id rest; do echo acked 1 0 0; done": "is not the first outcome",
	} {
		command := shellquote.Join("workload.command=" + shellquote.Join("sh", "-c", script))
		o := orderbench(t, 4, quick+"--set producer.sasl.password=hunter2 --set "+command)
		if says(t, o.stderr, want); strings.Contains(o.stderr+o.stdout, "hunter2") {
			t.Errorf("the secret got out: %+v", o)
		}
	}
	liar := shellquote.Join("workload.command=sh -c 'echo ready; while read id rest; do echo acked $id 0 $id; done'")
	says(t, orderbench(t, 1, quick+"--rate 20 --set "+liar).stdout, "20 records were acknowledged and then lost")
}

func TestEveryCommandHasExamples(t *testing.T) {
	t.Parallel()
	_, list, _ := strings.Cut(orderbench(t, 0, "--help").stdout, "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.Lines(list) {
		if name := strings.Fields(line)[0]; name != "help" {
			says(t, orderbench(t, 0, name+" --help").stdout, "Examples:")
		}
	}
	says(t, orderbench(t, 0, "--version").stdout, "orderbench version")
	says(t, orderbench(t, 0, "completion bash").stdout, "complete -o")
	fits(t, orderbench(t, 0, "scenarios").stdout)
}

func TestRealKeysStayOutOfASavedRunUnlessAskedFor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sample := filepath.Join(dir, "keys.txt")
	must(t, os.WriteFile(sample, []byte("     90 alice@example.com\n     10 bob@example.com\n"), 0o644))
	want := decode[reports.Keys](t, orderbench(t, 0, "keys --format json "+sample)).Hottest[0]

	out := filepath.Join(dir, "run")
	got := decode[reports.Result](t, orderbench(t, 0, quick+"--format json --keys "+sample+" --out "+out)).HotKeys[0]
	if int(got.Partition) != want.Partition || got.Share < 0.87 || got.Share > 0.93 {
		t.Errorf("the hottest key is %+v in the run, and %+v in the sample", got, want)
	}
	files, _ := filepath.Glob(out + "/*/*")
	for _, file := range append(files, out+"/result.json", out+"/scenario.yaml") {
		if data, err := os.ReadFile(file); err != nil || bytes.Contains(data, []byte("alice")) {
			t.Errorf("%s has a real key, or cannot be read: %v", file, err)
		}
	}
	says(t, orderbench(t, 0, quick+"--set workload.keys.show=true --keys "+sample).stdout, "alice@example.com")
}
