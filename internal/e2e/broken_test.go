package e2e

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/reports"
)

// neverPassed checks what a broken run printed and saved.
func (p *process) neverPassed(t *testing.T, out, cause string) {
	t.Helper()
	if r := p.exits(t, 4).result(t); r.Verdict != reports.Inconclusive || !strings.Contains(p.said, cause) {
		t.Errorf("%s, and not for %q:\n%s", r.Summary, cause, p.said)
	}
	if r := start(t, "check", out, "--format", "json").exits(t, 3).result(t); r.Records.Acked == 0 {
		t.Errorf("nothing could be read of the run: %+v", r.Records)
	}
}

func long(out string, more ...string) []string {
	return append([]string{"run", "--fresh", "--set", "cluster.brokers=1", "--rate", "2000", "--duration", "10m", "--format", "json", "--out", out}, more...)
}

// mortalEngine stands in front of the engine's socket until it is told to die.
func mortalEngine(t *testing.T) (host string, die func()) {
	path := filepath.Join(t.TempDir(), "engine.sock")
	listener, err := net.Listen("unix", path)
	must(t, err)
	server := &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: "engine"}) },
		ErrorLog: log.New(io.Discard, "", 0),
		Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("unix", "/var/run/docker.sock")
		}},
	}}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	die = func() { _ = server.Close() }
	t.Cleanup(die)
	return "unix://" + path, die
}

func TestLongABrokenMachineEndsTheRunAndNeverPasses(t *testing.T) {
	leavesNothing(t)
	t.Run("the engine dies", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "run")
		host, die := mortalEngine(t)
		p := startCommand(t, "env", append([]string{"DOCKER_HOST=" + host, program}, long(out)...)...)
		p.await(t, "sent ")
		die()
		p.neverPassed(t, out, "the container engine stopped answering")
		start(t, "clean").exits(t, 0)
	})
	t.Run("a broker dies for good", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "run")
		p := start(t, long(out, "--duration", "8s")...)
		p.await(t, "sent ")
		docker(t, "kill", p.containers(t, "{{.ID}}")[0])
		p.neverPassed(t, out, "node 1 exited with code 137")
	})
	t.Run("the history cannot grow", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "run")
		p := startCommand(t, "bash", append([]string{"-c", `ulimit -f 64; exec "$@"`, "limited", program}, long(out)...)...)
		p.neverPassed(t, out, "writing the history")
	})
}
