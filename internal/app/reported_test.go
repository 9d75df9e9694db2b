package app

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/orderbench/orderbench/internal/history"
)

func TestALeaseOverlapsOnlyIfItGoesOnAfterItsSuccessorBegan(t *testing.T) {
	value := make([]byte, history.StampSize)
	history.Stamp(value, 1, history.Record{Seq: 1}, 0)
	for lines, overlapped := range map[string]bool{
		"a assigned, a applied, a revoked, b assigned, b applied":            false,
		"a assigned, a applied, b assigned, a lost, b applied":               false,
		"a assigned, a applied, b assigned, b applied, a applied":            true,
		"a assigned, a applied, a revoked, b assigned, a applied, b applied": true,
	} {
		leases := map[uint32]history.Lease{}
		a := New(Config{Workers: 1, Guard: NoGuard}, Ports{
			Clock: history.Clock{Origin: time.Now().Add(-time.Second)}, Record: func(*history.Batch) {},
			Event: func(e history.Event) { leases[e.Lease.ID] = *e.Lease },
		}, 1, 1)
		processes := map[string]*Reported{"a": a.NewPod().NewConsumer("a").Report(1), "b": a.NewPod().NewConsumer("b").Report(1)}
		for line := range strings.SplitSeq(lines, ", ") {
			who, verb, _ := strings.Cut(line, " ")
			rest := map[bool]string{true: "0 0 " + hex.EncodeToString(value), false: "0"}[verb == "applied"]
			if _, err := processes[who].Hear(t.Context(), verb, rest); err != nil {
				t.Fatal(err)
			}
		}
		if leases[1].Overlapped != overlapped || !leases[1].Unwaited || leases[2].Overlapped {
			t.Errorf("%s: %+v", lines, leases)
		}
	}
}

func FuzzHear(f *testing.F) {
	f.Add("assigned 0 1\napply 0 5 00ff\napplied 1 2\nlost 0\nignored 0 1 \nrevoked 7")
	f.Fuzz(func(t *testing.T, lines string) {
		a := New(Config{Workers: 1, Guard: NoGuard}, Ports{Clock: history.Clock{Origin: time.Now().Add(-time.Second)}, Record: func(*history.Batch) {}, Event: func(history.Event) {}}, 1, 1)
		r := a.NewPod().NewConsumer("a").Report(1)
		for line := range strings.Lines(lines) {
			verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			if reply, err := r.Hear(t.Context(), verb, rest); (reply != "") != (verb == "apply" && err == nil) {
				t.Errorf("%q got %q, %v", line, reply, err)
			}
		}
		if r.Close(); len(a.Leases()) > 0 {
			t.Errorf("%v outlived their process", a.Leases())
		}
	})
}
