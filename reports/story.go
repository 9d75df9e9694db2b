package reports

import (
	"fmt"
	"strings"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
)

// maxSightings bounds the rows that one stage of a story takes.
const maxSightings = 8

func account(entity uint32) string { return fmt.Sprintf("account-%d", entity) }

// claim says what an example shows.
func (e Example) claim(finding string) string {
	switch {
	case finding == "split" && e.Other != 0:
		return fmt.Sprintf("events %d and %d are in different partitions", min(e.Seq, e.Other), max(e.Seq, e.Other))
	case finding == "zombie":
		return fmt.Sprintf("the old owner applied event %d after the new one had applied event %d", e.Seq, e.Other)
	case e.Other == e.Seq:
		return fmt.Sprintf("event %d was applied twice", e.Seq)
	case e.Other != 0 && finding == "reordered_in_log":
		return fmt.Sprintf("event %d is in the log after event %d", e.Seq, e.Other)
	case e.Other != 0:
		return fmt.Sprintf("event %d arrived after event %d", e.Seq, e.Other)
	case finding == "wrong_state":
		return fmt.Sprintf("its state turns on event %d", e.Seq)
	}
	_, what, _ := strings.Cut(Finding{Name: finding, Count: 1}.Sentence(), " was ")
	return fmt.Sprintf("event %d was %s", e.Seq, what)
}

// story is an example as a block: each record's way from the producer, through the log, to the handler.
func (e Example) story(finding string) Block {
	table := newTable("Stage", ">Event", "Outcome", ">Partition", ">Offset", "Member", ">Time")
	shown := map[history.Stream]int{}
	for _, s := range e.Steps {
		if shown[s.Stage]++; shown[s.Stage] > maxSightings {
			continue
		}
		stage, at, outcome := "handler", fmt.Sprintf("%.3f s", s.At), s.Outcome
		switch s.Stage {
		case history.Sends:
			stage = "producer"
		case history.Log:
			stage, at = "final log", ""
		}
		if s.Replay {
			outcome += ", a replay"
		}
		if s.Balance != nil {
			outcome = s.booking()
		}
		member := s.Member
		if member != "" {
			member += fmt.Sprintf(", lease %d", s.Lease)
		}
		table.add(stage, fmt.Sprint(s.Seq), outcome, known(int64(s.Partition)), known(s.Offset), member, at)
	}

	why, fix := explainCause(finding, e.Cause)
	b := Block{
		Title: fmt.Sprintf("%s, %s: %s", finding, account(e.Entity), e.claim(finding)), Table: table, Charts: []Chart{e.lanes()},
		Text: []string{"Cause: " + e.Cause + ". " + why, "Fix: " + fix},
	}
	if finding == "wrong_state" && e.discarded() {
		b.Text[1] = "Fix: A version guard discarded this event, which loses it for good. Keep the events in order, and guard a ledger with dedupe."
	}
	if len(e.Nearby) > 0 {
		b.Text = append(b.Text, "Nearby in time, as a hint only: "+strings.Join(e.Nearby, "; ")+".")
	}
	return b
}

// discarded reports whether a guard turned the record at fault away, and it was never applied.
func (e Example) discarded() (turnedAway bool) {
	for _, s := range e.Steps {
		if s.Seq == e.Seq && s.Outcome == history.Applied.String() {
			return false
		}
		turnedAway = turnedAway || (s.Seq == e.Seq && s.Outcome == history.TurnedAway.String())
	}
	return turnedAway
}

// booking is what an applied event did to a ledger.
func (s Step) booking() string {
	p := check.PostingOf(s.Seq)
	what := fmt.Sprintf("%s %s", p.Kind, Number(max(p.Amount, -p.Amount)))
	if s.Declined {
		what += " DECLINED"
	}
	return what + ", balance " + Number(*s.Balance)
}

func known(n int64) string {
	if n < 0 {
		return "?"
	}
	return fmt.Sprint(n)
}

// Explanation is every example in the result, broken expectations first. Rerun is the command that
// runs the scenario again.
func (r *Result) Explanation(about, rerun string) *Document {
	d := &Document{Verdict: r.Verdict, Headline: r.Summary}
	for _, broken := range []bool{true, false} {
		for _, f := range r.AllFindings() {
			if (r.Expectation(f.Name).Verdict == Fail) != broken {
				continue
			}
			for _, e := range f.Examples {
				b := e.story(f.Name)
				b.Lead = []string{fmt.Sprintf("One of %s with this cause; expected %s.", Number(f.Causes[e.Cause]), r.Expectation(f.Name).Expected)}
				d.add(b)
			}
		}
	}
	if len(d.Blocks) == 0 {
		d.add(Block{Text: []string{"There is no finding about " + about + " to explain."}})
	}
	if len(r.Lag.Causes) > 0 && r.Lag.Causes[0] != "healthy" {
		d.add(r.lagBlock())
	}
	d.add(Block{Title: "Premises that did not hold", Items: r.Premises})
	d.add(Block{Title: "To run it again", Code: []string{rerun}})
	return d
}
