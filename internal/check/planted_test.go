package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orderbench/orderbench/internal/history"
)

// planted is a history of one entity, written out. A record is its sequence, then letters:
//
//	sends:      f failed, ? unknown, a aborted; otherwise acked, at offset seq-1 of partition 0
//	log:        b in partition 1, r replay, u unkeyed, h handed over, x damaged
//	deliveries: t turned away, d dead-lettered, - dropped, ! unfinished, r or c its last copy in the log
//
// In the deliveries, | begins a new lease and < goes back to the first.
type planted struct {
	name, sends, log, deliveries string
	setUp                        func(*history.Run)
	want                         string
}

var token = regexp.MustCompile(`^(\d+)(.*)$`)

func (p planted) history() (*history.Run, history.Memory) {
	run := &history.Run{
		Header: history.Header{Entities: 1, Partitions: 2},
		Ending: history.Ending{Flushed: true, Drained: true, Audited: true, Partitions: make([]history.Bounds, 2)},
	}
	h := history.Memory{}
	each := func(s history.Stream, text string, place func(seq uint32, has func(string) bool) history.Head) {
		lease, newest := uint32(1), uint32(1)
		for word := range strings.FieldsSeq(text) {
			switch word {
			case "|":
				newest++
				lease = newest
			case "<":
				lease = 1
			default:
				m := token.FindStringSubmatch(word)
				seq, _ := strconv.Atoi(m[1])
				head := place(uint32(seq), func(letter string) bool { return strings.Contains(m[2], letter) })
				head.Lease = 2*lease + uint32(head.Partition)
				h[s] = append(h[s], history.Batch{Head: head, Records: []history.Record{{Seq: uint32(seq)}}})
			}
		}
	}
	outcome := func(has func(string) bool, plain history.Outcome, others map[string]history.Outcome) history.Outcome {
		for letter, o := range others {
			if has(letter) {
				return o
			}
		}
		return plain
	}

	each(history.Sends, p.sends, func(seq uint32, has func(string) bool) history.Head {
		return history.Head{Offset: int64(seq - 1), Outcome: outcome(has, history.Acked,
			map[string]history.Outcome{"f": history.Failed, "?": history.Unknown, "a": history.Aborted})}
	})
	each(history.Log, p.log, func(_ uint32, has func(string) bool) (head history.Head) {
		head.Outcome = outcome(has, history.Stored, map[string]history.Outcome{"x": history.Damaged})
		for letter, flag := range map[string]history.Flags{"r": history.Replay, "u": history.Unkeyed, "h": history.Handed} {
			if has(letter) {
				head.Flags |= flag
			}
		}
		if has("b") {
			head.Partition = 1
		}
		bounds := &run.Ending.Partitions[head.Partition]
		head.Offset = bounds.End
		bounds.End, bounds.Committed = head.Offset+1, head.Offset+1
		return head
	})
	each(history.Deliveries, p.deliveries, func(seq uint32, has func(string) bool) history.Head {
		head := history.Head{Offset: int64(seq - 1)}
		copies := slices.DeleteFunc(slices.Clone(h[history.Log]), func(b history.Batch) bool { return b.Records[0].Seq != seq })
		if len(copies) > 0 {
			if head = copies[0].Head; has("r") || has("c") {
				head = copies[len(copies)-1].Head
			}
		}
		head.Outcome = outcome(has, history.Applied, map[string]history.Outcome{
			"t": history.TurnedAway, "d": history.DeadLettered, "-": history.Dropped, "!": history.Unfinished,
		})
		return head
	})
	if p.setUp != nil {
		p.setUp(run)
	}
	return run, h
}

func summarise(r *Result) string {
	var parts []string
	for n := range Names {
		for c := range Causes {
			if count := r.Findings[n].Causes[c]; count > 0 {
				parts = append(parts, fmt.Sprintf("%v/%v=%d", n, c, count))
			}
		}
	}
	if len(r.Broken) > 0 {
		parts = append(parts, "premise")
	}
	return cmp.Or(strings.Join(parts, " "), "clean")
}

func TestPlantedFindings(t *testing.T) {
	ledger := func(r *history.Run) { r.Ledger = true }
	for _, p := range []planted{
		{"in order", "1 2 3", "1 2 3", "1 2 3", nil, "clean"},
		{"an unknown send that arrived", "1 2? 3", "1 2 3", "1 2 3", nil, "clean"},
		{"an aborted send", "1 2a 3", "1 3", "1 3", nil, "clean"},
		{"offset reused", "1 2 3", "1 3", "1 3", nil, "lost/truncation=1"},
		{"offset beyond the end", "1 2 3", "1 2", "1 2", nil, "lost/truncation=1"},
		{"removed by retention", "1 2 3", "", "1 2 3", func(r *history.Run) {
			r.Ending.Partitions[0] = history.Bounds{Start: 3, End: 3, Committed: 3}
		}, "premise"},
		{"retries ran out", "1 2? 3f 4", "1 4", "1 4", nil, "undelivered/never-acked=2"},
		{"the harness gave up on a send", "1 2?", "1", "1", func(r *history.Run) { r.Ending.Flushed = false }, "clean"},
		{"bad checksum", "1 2 3", "1 2x 3", "1 3", nil, "lost/unexplained=1 corrupt/unexplained=1"},
		{"never sent", "1 2", "1 2 9", "1 2 9", nil, "corrupt/unexplained=1"},
		{"failed yet present", "1 2f", "1 2", "1 2", nil, "corrupt/unexplained=1"},
		{"a retried batch", "1 2 3 4", "1 3 4 2 3 4", "1 3 4 2 3c 4c", nil,
			"duplicated/producer-retry=2 reordered_in_log/producer-retry=1 reordered/producer-retry=1"},
		{"no key", "1 2 3", "1u 2ub 3u", "2 1 3", nil, "split/no-key=1 reordered/no-key=1"},
		{"unstable key", "1 2 3", "1 2b 3", "2 1 3", func(r *history.Run) { r.UnstableKey = true },
			"split/unstable-key=1 reordered/unstable-key=1"},
		{"partitions added", "1 2 3", "1 2b 3b", "2 1 3", func(r *history.Run) { r.Partitions = 1 },
			"split/partitions-added=1 reordered/partitions-added=1"},
		{"another partitioner", "1 2", "1 2hb", "1 2", nil, "split/partitioner-mismatch=1"},
		{"apart for no known reason", "1 2", "1 2b", "1 2", nil, "split/unexplained=1"},
		{"read and then truncated", "1 2? 3", "1 3", "1 2 3", nil, "undelivered/never-acked=1 vanished/truncation=1"},
		{"read and then aborted", "1 2a", "1", "1 2", nil, "vanished/aborted-read=1 wrong_state/aborted-read=1"},
		{"a new owner repeats", "1 2 3 4", "1 2 3 4", "1 2 3 | 2 3 4", nil, "redelivered/handover=2"},
		{"a crash with a poll in hand", "1 2 3", "1 2 3", "1 2- 3- | 2 3", nil, "redelivered/handover=2"},
		{"two threads", "1 2 3", "1 2 3", "1 3 2", nil, "reordered/concurrent-handler=1 wrong_state/concurrent-handler=1"},
		{"a new owner fills a gap", "1 2 3", "1 2 3", "1 3 | 2 3", nil, "redelivered/handover=1 reordered/handover=1"},
		{"the old owner wakes", "1 2 3", "1 2 3", "1 | 2 3 < 2", nil, "redelivered/handover=1 zombie/handover=1 wrong_state/handover=1"},
		{"the old owner finishes first", "1 2 3", "1 2 3", "| 1 < 2 | 3", nil, "clean"},
		{"the old owner is turned away", "1 2 3", "1 2 3", "1 | 2 3 < 2t", nil, "redelivered/handover=1"},
		{"committed past", "1 2 3", "1 2 3", "1 2- | 3", nil, "skipped/commit-ahead=1"},
		{"the last one committed past", "1 2", "1 2", "1", nil, "skipped/commit-ahead=1 wrong_state/commit-ahead=1"},
		{"in hand when the harness stopped", "1 2", "1 2", "1 2!", func(r *history.Run) { r.Ending.Drained = false }, "clean"},
		{"a drain that ended early", "1 2", "1 2", "1", func(r *history.Run) { r.Ending.Partitions[0].Committed = 1 }, "premise"},
		{"a replay", "1 2 3", "1 2 3 2r", "1 2d 3 2r", nil, "reordered/replay=1 wrong_state/replay=1"},
		{"a replay behind a version guard", "1 2 3", "1 2 3 2r", "1 2d 3 2rt", nil, "superseded/replay=1"},
		{"never replayed", "1 2", "1 2", "1 2d", nil, "wrong_state/dead-lettered=1"},
		{"a ledger in order", "1 2 3 4 5 6", "1 2 3 4 5 6", "1 2 3 4 5 6", ledger, "clean"},
		{"the withdrawal overtakes the refund", "1 2 3 4", "1u 2ub 3u 4u", "1 3 2 4", ledger,
			"split/no-key=1 reordered/no-key=1 wrong_state/no-key=1 ledger.wrong_declines/no-key=1"},
		{"a purchase is booked twice", "1 2 3 4", "1 2 3 4", "1 2 3 4 | 4", ledger,
			"redelivered/handover=1 wrong_state/handover=1 ledger.false_overdrafts/handover=1"},
		{"a decline that the log itself calls for", "1 2a 3", "1 3", "1 3", ledger, "clean"},
		{"a version guard discards money", "1 2", "1 2", "2 1t", ledger, "superseded/concurrent-handler=1 wrong_state/concurrent-handler=1"},
	} {
		run, h := p.history()
		if got := summarise(Check(run, h, AllEntities)); got != p.want {
			t.Errorf("%s:\n got %s\nwant %s", p.name, got, p.want)
		}
	}
}

func TestAStoryFollowsBothWitnesses(t *testing.T) {
	run, h := planted{sends: "1 2 3 4 5", log: "1 2 3 4 5", deliveries: "1 2 5 3 4"}.history()
	w := Check(run, h, AllEntities).Findings[Reordered].Witnesses[ConcurrentHandler]
	if w != (Witness{0, 4, 5}) {
		t.Fatalf("the witness is %+v, not the closest pair", w)
	}
	story := NewStory(Reordered, w)
	Tell(h, []*Story{story})
	var order []uint32
	for _, step := range story.Steps[history.Deliveries] {
		order = append(order, step.Seq)
	}
	if !slices.Equal(order, []uint32{5, 4}) || len(story.Steps[history.Log]) != 2 || story.Steps[history.Log][0].Offset != 3 {
		t.Errorf("the story is %+v", story.Steps)
	}
}
