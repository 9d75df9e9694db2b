package reports

import (
	"fmt"
	"strings"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
)

// Demo tells the account story from two runs of one load on a ledger: without a key, and with one.
// The story is that of the unkeyed run's wrong decline, and twin is the same events in the keyed run.
func Demo(unkeyed, keyed *Result, twin *Example) *Document {
	d := &Document{Headline: "Every account starts with 1,000 and then sees: purchase 200, refund 200, withdrawal 900, " +
		"purchase 100. In that order, nothing is declined. The same load ran twice, on " + keyed.Where() + "."}

	table := newTable("", ">No key", ">Keyed by account")
	row := func(name string, cell func(*Result) string) { table.add(name, cell(unkeyed), cell(keyed)) }
	row("Verdict", func(r *Result) string { return strings.ToUpper(string(r.Verdict)) })
	row("Events sent", func(r *Result) string { return Number(r.Records.Sent) })
	row("Events lost", func(r *Result) string { return Number(r.Findings["lost"].Count) })
	row("Events applied out of order", func(r *Result) string { return Number(r.Findings["reordered"].Count) })
	row("Withdrawals wrongly declined", func(r *Result) string { return Number(r.Ledger["wrong_declines"].Count) })
	row("False overdrafts", func(r *Result) string { return Number(r.Ledger["false_overdrafts"].Count) })
	row("Accounts with a wrong balance", func(r *Result) string { return Number(r.Findings["wrong_state"].Count) })
	d.add(Block{Table: table})

	if examples := unkeyed.Ledger["wrong_declines"].Examples; len(examples) > 0 {
		e := examples[0]
		why, fix := explainCause("reordered", e.Cause)
		d.add(Block{
			Title: account(e.Entity) + ", with no key", Table: e.statement(), Text: []string{"Cause: " + e.Cause + ". " + why, "Fix: " + fix},
		})
		if twin != nil {
			d.add(Block{Title: account(e.Entity) + ", keyed by account", Table: twin.statement()})
		}
	}
	d.add(Block{Title: "Next, break something", Code: []string{
		"orderbench run --fault crash-consumer@10s", "orderbench scenarios",
	}})
	return d
}

// statement is an example's events in the order that the ledger applied them.
func (e Example) statement() *Table {
	table := newTable(">Sent as", "Event", ">Partition", "Handled by", ">At", ">Balance")
	for _, s := range e.Steps {
		if s.Stage == history.Deliveries && s.Balance != nil {
			p, remark := check.PostingOf(s.Seq), ""
			if s.Declined {
				remark = ", DECLINED"
			}
			table.add(fmt.Sprint("#", s.Seq), fmt.Sprint(p.Kind, " ", Number(max(p.Amount, -p.Amount)), remark), fmt.Sprint(s.Partition),
				s.Member, fmt.Sprintf("%.3f s", s.At), Number(*s.Balance))
		}
	}
	return table
}
