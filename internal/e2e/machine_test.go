package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLongAKeptClusterIsReusedByOneRunAtATime(t *testing.T) {
	leavesNothing(t)
	// A setting of its own keeps it apart from any other kept cluster on this machine.
	small := []string{"run", "--set", "cluster.brokers=1", "--set", fmt.Sprint("cluster.config.queued.max.requests=", 500+os.Getpid()),
		"--rate", "200", "--duration", "1s", "--format", "json"}
	first := start(t, append(small, "--keep")...)
	defer first.removeKept(t)
	kept := first.exits(t, 0).result(t)

	holder := start(t, append(small, "--duration", "10m", "--fault", "pause-broker@0s,for=5m")...)
	holder.await(t, "pause-broker: broker 1")
	if r := start(t, small...).exits(t, 0).result(t); r.Cluster.Reused {
		t.Error("a cluster that was in use was reused")
	}
	must(t, holder.Process.Kill())
	holder.exits(t, -1)

	if r := start(t, small...).exits(t, 0).result(t); !r.Cluster.Reused || r.Cluster.Bootstrap != kept.Cluster.Bootstrap {
		t.Errorf("the paused cluster was not revived: %+v", r.Cluster)
	}
	said := start(t, "clean").exits(t, 0).stdout.String()
	if strings.Count(said, "removed topic") != 1 || strings.Contains(said, kept.Topic) || len(first.containers(t, "{{.ID}}")) != 1 {
		t.Errorf("clean must delete the killed run's topic, and spare the rest:\n%s", said)
	}
}

func harnessImage(t *testing.T) string {
	if out, err := exec.Command("make", "-C", root, "harness-image").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return "localhost/orderbench"
}

func TestLongFromInsideAContainerThatHasTheSocket(t *testing.T) {
	image := harnessImage(t)
	leavesNothing(t)
	inside := func(args ...string) *process {
		return startCommand(t, "docker", append([]string{"run", "--rm", "--user", "0", "--env", "ORDERBENCH_IMAGE",
			"--label", fmt.Sprint("e2e=", os.Getpid()), "--volume", "/var/run/docker.sock:/var/run/docker.sock", image}, args...)...)
	}
	r := inside("run", "--duration", "8s", "--rate", "1000", "--fault", "stop-broker@1s,for=1s", "--format", "json").exits(t, 0).result(t)
	if strings.Contains(r.Cluster.Bootstrap, "127.0.0.1") || !r.Faults[0].TookEffect {
		t.Errorf("%+v %+v", r.Cluster, r.Faults)
	}

	job := inside("run", "--set", "cluster.brokers=1", "--duration", "10m", "--rate", "100")
	job.await(t, "load")
	if said := start(t, "clean").exits(t, 0).stdout.String(); strings.Contains(said, "removed orderbench-") {
		t.Errorf("clean did not spare a live job: %s", said)
	}
	docker(t, append([]string{"kill"}, docker(t, "ps", "-q", "--filter", fmt.Sprint("label=e2e=", os.Getpid()))...)...)
	job.exits(t, 137)
	if said := inside("clean").exits(t, 0).stdout.String(); !strings.Contains(said, "removed orderbench-") {
		t.Errorf("the next job did not remove the dead one's cluster: %s", said)
	}
}

func TestTheDoctorFindsWhatIsMissing(t *testing.T) {
	if said := start(t, "doctor", "--image", "no-such-image").exits(t, 0).stdout.String(); !strings.Contains(said, "make image") {
		t.Error(said)
	}
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none.sock"))
	if said := start(t, "doctor").exits(t, 4).stdout.String(); !strings.Contains(said, "Start Docker") {
		t.Error(said)
	}
}
