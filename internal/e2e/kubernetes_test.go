package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/reports"
)

// controlPlane is a real API server and Job controller on loopback, with no node. The test stands in
// for the kubelet.
type controlPlane struct{ bin, kubeconfig string }

func newControlPlane(t *testing.T) controlPlane {
	dir, etcd, peer, api := certificates(t), "http://"+freePort(t), "http://"+freePort(t), freePort(t)
	k := controlPlane{bin: filepath.Join(root, "bin", "kubernetes", "bin")}
	_, err := os.Stat(filepath.Join(k.bin, "kube-apiserver"))
	need(t, err)
	k.kubeconfig = write(t, dir, "kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "t",
		"clusters": [{"name": "t", "cluster": {"server": "https://%s", "certificate-authority": "ca.pem"}}],
		"users": [{"name": "t", "user": {"token": "%s"}}], "contexts": [{"name": "t", "context": {"cluster": "t", "user": "t"}}]}`, api, password))
	daemon := func(name string, args ...string) {
		var log bytes.Buffer
		cmd := exec.Command(filepath.Join(k.bin, name), args...)
		cmd.Stderr = &log
		must(t, cmd.Start())
		t.Cleanup(func() {
			if _, _ = cmd.Process.Kill(), cmd.Wait(); t.Failed() {
				t.Logf("%s: %s", name, log.Bytes()[max(log.Len()-2000, 0):])
			}
		})
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	daemon("etcd", "--data-dir", in("etcd"), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	daemon("kube-apiserver", "--etcd-servers", etcd, "--bind-address=127.0.0.1", "--secure-port", strings.TrimPrefix(api, "127.0.0.1:"),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC",
		"--tls-cert-file", in("broker.pem"), "--tls-private-key-file", in("broker.key"),
		"--token-auth-file", write(t, dir, "tokens", password+",test,1,system:masters"), "--service-account-issuer=test",
		"--service-account-key-file", in("client.pem"), "--service-account-signing-key-file", in("client.key"))
	k.await(t, "ok", "get", "--raw", "/readyz")
	daemon("kube-controller-manager", "--kubeconfig", k.kubeconfig, "--controllers=job,serviceaccount", "--leader-elect=false", "--secure-port=0")
	k.await(t, "default", "get", "serviceaccounts", "-o", "jsonpath={.items[*].metadata.name}")
	return k
}

func (k controlPlane) command(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(k.bin, "kubectl"), append([]string{"--kubeconfig", k.kubeconfig, "--cache-dir", k.kubeconfig + ".cache"}, args...)...)
}

func (k controlPlane) kubectl(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := k.command(args...).CombinedOutput()
	if err != nil || bytes.Contains(out, []byte("Warning")) {
		t.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return out
}

func (k controlPlane) await(t *testing.T, want string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, client.Until(ctx, func(context.Context) error {
		if out, _ := k.command(args...).CombinedOutput(); string(out) != want {
			return fmt.Errorf("kubectl %v gave %q, not %q", args, out, want)
		}
		return nil
	}))
}

func get[T any](t *testing.T, k controlPlane, args ...string) (object T) {
	t.Helper()
	must(t, json.Unmarshal(k.kubectl(t, append([]string{"get", "-o", "json"}, args...)...), &object))
	return object
}

type pod struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct {
		Containers []struct {
			Image string
			Args  []string
			Env   []struct {
				Name, Value string
				ValueFrom   struct {
					FieldRef        struct{ FieldPath string }
					ConfigMapKeyRef struct{ Name, Key string }
				}
			}
			VolumeMounts []struct {
				Name, MountPath string
				ReadOnly        bool
			}
		}
		Volumes []struct {
			Name      string
			ConfigMap struct{ Name string }
			Secret    struct{ SecretName string }
		}
	}
}

// launch runs a pod's container with its own arguments, environment and mounts.
func (k controlPlane) launch(t *testing.T, p pod, network, claim string) *process {
	type configMap struct{ Data map[string]string }
	dirs := map[string]string{}
	for _, v := range p.Spec.Volumes {
		files := map[string][]byte{}
		if v.Secret.SecretName != "" {
			files = get[struct{ Data map[string][]byte }](t, k, "secret", v.Secret.SecretName).Data
		} else if v.ConfigMap.Name != "" {
			for name, text := range get[configMap](t, k, "configmap", v.ConfigMap.Name).Data {
				files[name] = []byte(text)
			}
		}
		if dirs[v.Name] = claim; len(files) > 0 {
			dirs[v.Name] = t.TempDir()
		}
		for name, data := range files {
			write(t, dirs[v.Name], name, string(data))
		}
	}
	c := p.Spec.Containers[0]
	args := []string{"run", "--rm", "--network", network, "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"}
	for _, m := range c.VolumeMounts {
		args = append(args, "--volume", dirs[m.Name]+":"+m.MountPath+map[bool]string{true: ":ro"}[m.ReadOnly])
	}
	var variables []string
	for _, e := range c.Env {
		if _, label, ok := strings.Cut(e.ValueFrom.FieldRef.FieldPath, "['"); ok {
			e.Value = p.Metadata.Labels[strings.TrimSuffix(label, "']")]
		} else if from := e.ValueFrom.ConfigMapKeyRef; from.Name != "" {
			e.Value = get[configMap](t, k, "configmap", from.Name).Data[from.Key]
		}
		args, variables = append(args, "--env", e.Name+"="+e.Value), append(variables, "$("+e.Name+")", e.Value)
	}
	args = append(args, c.Image)
	for _, arg := range c.Args {
		args = append(args, strings.NewReplacer(variables...).Replace(arg))
	}
	return startCommand(t, "docker", args...)
}

// job applies a manifest, runs its pods, and waits until the controller has counted them as done.
func (k controlPlane) job(t *testing.T, name, file string, pods int, network, claim string) (ran []*process) {
	k.kubectl(t, "apply", "--validate=strict", "-f", filepath.Join(root, "examples", "kubernetes", file))
	k.await(t, fmt.Sprint(pods), "get", "job", name, "-o", "jsonpath={.status.active}")
	all := get[struct{ Items []pod }](t, k, "pods", "-l", "job-name="+name).Items
	for _, p := range all {
		ran = append(ran, k.launch(t, p, network, claim))
	}
	for i, p := range all {
		ran[i].exits(t, 0).keepsSecrets(t, "")
		k.kubectl(t, "patch", "pod", p.Metadata.Name, "--subresource=status", "-p", `{"status": {"phase": "Succeeded"}}`)
	}
	k.kubectl(t, "wait", "--for=condition=Complete", "job/"+name)
	return ran
}

func TestLongAnIndexedJobShardsARun(t *testing.T) {
	harnessImage(t)
	leavesNothing(t)
	s, k := newSecured(t), newControlPlane(t)
	k.kubectl(t, "label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
	k.kubectl(t, "create", "secret", "generic", "orderbench-client",
		"--from-file", write(t, s.dir, "client.properties", scramLogin), "--from-file", filepath.Join(s.dir, "ca.pem"))
	claim := docker(t, "volume", "create")[0]
	t.Cleanup(func() { docker(t, "volume", "rm", claim) })
	docker(t, "run", "--rm", "--user", "0", "--volume", claim+":/claim", brokerImage(t), "sh", "-c", "touch /claim/.made && chgrp 65532 /claim && chmod g+w /claim") // as fsGroup does

	k.job(t, "orderbench", "shards.yaml", 3, s.network, claim)
	s.awaitOnly(t)
	r := k.job(t, "orderbench-merge", "merge.yaml", 1, "none", claim)[0].result(t)
	if r.Verdict != reports.Pass || len(r.Shards) != 3 || r.Records.Applied != 120_000 || r.Throughput.Requested != 6000 || len(r.Faults) != 3 {
		t.Errorf("%s: %+v %+v %+v", r.Summary, r.Shards, r.Records, r.Throughput)
	}
}
