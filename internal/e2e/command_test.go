package e2e

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/reports"
)

// process is the command, running.
type process struct {
	*exec.Cmd
	stdout   bytes.Buffer
	progress *bufio.Reader
	said     string
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	return startCommand(t, program, args...)
}

func startCommand(t *testing.T, name string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(name, args...)}
	p.Stdout = &p.stdout
	stderr, err := p.StderrPipe()
	must(t, err)
	p.progress = bufio.NewReader(stderr)
	must(t, p.Start())
	t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = p.Process.Signal(os.Interrupt) // it may have ended
			_ = p.Wait()
		}
	})
	return p
}

func (p *process) await(t *testing.T, text string) {
	t.Helper()
	for !strings.Contains(p.said, text) {
		line, err := p.progress.ReadString('\n')
		if p.said += line; err != nil {
			t.Fatalf("it ended without saying %q:\n%s", text, p.said)
		}
	}
}

func (p *process) exits(t *testing.T, code int) *process {
	t.Helper()
	rest, _ := io.ReadAll(p.progress)
	p.said += string(rest)
	if _ = p.Wait(); p.ProcessState.ExitCode() != code {
		t.Fatalf("%v exited %d, not %d:\n%s\n%s", p.Args[1:], p.ProcessState.ExitCode(), code, p.said, &p.stdout)
	}
	return p
}

func (p *process) result(t *testing.T) *reports.Result {
	t.Helper()
	r := new(reports.Result)
	must(t, json.Unmarshal(p.stdout.Bytes(), r))
	return r
}

func docker(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("docker", args...).Output()
	must(t, err)
	return slices.Sorted(strings.FieldsSeq(string(out)))
}

// leavesNothing fails the test if a container, volume or network that appears during it outlives it.
func leavesNothing(t *testing.T) {
	all := func() []string {
		return slices.Concat(docker(t, "ps", "-aq"), docker(t, "volume", "ls", "-q"), docker(t, "network", "ls", "-q"))
	}
	before := all()
	t.Cleanup(func() {
		if left := slices.DeleteFunc(all(), func(id string) bool { return slices.Contains(before, id) }); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

// containers lists the running containers that a process made.
func (p *process) containers(t *testing.T, format string) []string {
	return docker(t, "ps", "--filter", fmt.Sprint("label=orderbench.pid=", p.Process.Pid), "--format", format)
}

// removeKept removes one process's cluster and no other that this machine may have.
func (p *process) removeKept(t *testing.T) {
	filter := fmt.Sprint("--filter=label=orderbench.pid=", p.Process.Pid)
	docker(t, append([]string{"rm", "--force", "--volumes"}, docker(t, "ps", "-aq", filter)...)...)
	docker(t, append([]string{"network", "rm"}, docker(t, "network", "ls", "-q", filter)...)...)
}

func TestAKeyedLoadSurvivesABrokerKillAndAConsumerCrash(t *testing.T) {
	leavesNothing(t)
	out := filepath.Join(t.TempDir(), "run")
	r := start(t, "run", "--key", "entity", "--skew", "zipf(1.1)", "--fault", "kill-broker@10s", "--fault", "crash-consumer@20s",
		"--format", "json", "--out", out).exits(t, 0).result(t)
	if r.Records.Acked != 150_000 || r.Records.InLog != 150_000 || len(r.Faults) != 2 || len(r.Rebalances) == 0 ||
		!slices.Contains(r.Lag.Causes, "broker-unavailable") || len(r.Brokers) != 3 || r.Brokers[0].Disk == 0 {
		t.Errorf("%+v\n%+v\n%+v\n%+v", r.Records, r.Rebalances, r.Lag, r.Brokers)
	}
	start(t, "check", out).exits(t, 0)
}

func TestAnUnkeyedLoadFailsAndKcatAgrees(t *testing.T) {
	_, err := exec.LookPath("kcat")
	need(t, err)
	leavesNothing(t)
	p := start(t, "run", "--key", "none", "--duration", "6s", "--rate", "2000", "--keep", "--fresh", "--format", "json",
		"--set", "producer.enable.idempotence=false", "--fault", "drop-replies@1s", "--fault", "refuse-produce@1s")
	defer p.removeKept(t)
	r := p.exits(t, 1).result(t)
	for _, ports := range p.containers(t, "{{.Ports}}") {
		if strings.Contains(ports, "->") && !strings.HasPrefix(ports, "127.0.0.1:") {
			t.Errorf("a port is published beyond loopback: %s", ports)
		}
	}

	// The findings of the log, worked out again from what kcat reads.
	read := map[string]int64{}
	seen, top, home := map[[2]uint32]bool{}, map[[2]uint32]uint32{}, map[uint32]uint32{}
	split := map[uint32]bool{}
	for partition := range uint32(len(r.Partitions)) {
		values, err := exec.Command("kcat", "-Cqe", "-b", r.Cluster.Bootstrap, "-t", r.Topic, "-p", fmt.Sprint(partition), "-f", "%s").Output()
		must(t, err)
		if want := r.Partitions[partition].Records; int64(len(values)) != 256*want {
			t.Errorf("kcat read %d bytes of partition %d, which should have %d records", len(values), partition, want)
		}
		for value := range slices.Chunk(values, 256) {
			entity, seq := binary.LittleEndian.Uint32(value[8:]), binary.LittleEndian.Uint32(value[12:])
			if seen[[2]uint32{entity, seq}] {
				read["duplicated"]++
			} else if seq < top[[2]uint32{entity, partition}] {
				read["reordered_in_log"]++
			}
			if first, ok := home[entity]; ok && first != partition {
				split[entity] = true
			}
			seen[[2]uint32{entity, seq}], home[entity] = true, partition
			top[[2]uint32{entity, partition}] = max(seq, top[[2]uint32{entity, partition}])
		}
	}
	read["split"] = int64(len(split))
	for _, name := range []string{"duplicated", "reordered_in_log", "split"} {
		if r.Findings[name].Count != read[name] {
			t.Errorf("%s is %d, and kcat shows %d", name, r.Findings[name].Count, read[name])
		}
	}
	if read["duplicated"] == 0 || int64(len(seen)) != r.Records.Acked || r.Findings["reordered"].Causes["no-key"] == 0 {
		t.Errorf("kcat read %d distinct records and %v; the result has %+v and %v", len(seen), read, r.Records, r.Reasons)
	}
	if said := start(t, "clean").exits(t, 0).stdout.String(); !strings.Contains(said, "kept on purpose") || len(p.containers(t, "{{.ID}}")) != 4 {
		t.Errorf("clean did not spare the kept cluster: %s", said)
	}
}

func TestRunsSideBySideEndWithNothingLeft(t *testing.T) {
	leavesNothing(t)
	small := []string{"run", "--fresh", "--set", "cluster.brokers=1", "--rate", "200", "--duration", "10m"}
	out := filepath.Join(t.TempDir(), "run")
	interrupted := start(t, append(small, "--fault", "pause-broker@1s,for=5m")...)
	killed := start(t, append(small, "--out", out)...)
	early := start(t, small...)
	misconfigured := start(t, append(small, "--set", "cluster.config.num.io.threads=many")...)

	early.await(t, "start a")
	must(t, early.Process.Signal(os.Interrupt))
	early.exits(t, 3)
	if said := misconfigured.exits(t, 2).said; !strings.Contains(said, "num.io.threads") {
		t.Errorf("the broker's reason is missing: %s", said)
	}

	interrupted.await(t, "pause-broker: broker 1")
	killed.await(t, "sent ")
	must(t, killed.Process.Kill())
	killed.exits(t, -1)
	start(t, "clean").exits(t, 0)
	if len(killed.containers(t, "{{.ID}}")) != 0 || len(interrupted.containers(t, "{{.ID}}")) != 1 {
		t.Error("clean must remove the dead run's broker, and only that")
	}
	if r := start(t, "check", out, "--format", "json").exits(t, 3).result(t); r.Records.Acked == 0 {
		t.Errorf("nothing could be read of the killed run: %+v", r.Records)
	}

	must(t, interrupted.Process.Signal(os.Interrupt))
	if said := interrupted.exits(t, 3).stdout.String(); !strings.Contains(said, "interrupted") {
		t.Errorf("the report does not say why: %s", said)
	}
}

func TestTheDemoShowsADeclineOnRealKafka(t *testing.T) {
	leavesNothing(t)
	if said := start(t, "demo").exits(t, 0).stdout.String(); !strings.Contains(said, "DECLINED") || strings.Contains(said, "simulated") {
		t.Error(said)
	}
}
