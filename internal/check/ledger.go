package check

import (
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// OpeningBalance is what every account of a ledger sink starts with.
const OpeningBalance = 1000

// Posting is the meaning of one event to a ledger.
type Posting struct {
	Kind   string
	Amount int64
}

// cycle is every account's life, repeated: 1,000, then 800, 1,000, 100, 0 and 1,000 again. In
// order, nothing is declined and nothing overdraws.
var cycle = [...]Posting{
	{"purchase", -200}, {"refund", 200}, {withdrawal, -900}, {"purchase", -100}, {"deposit", 1000},
}

const withdrawal = "withdrawal"

// PostingOf is the meaning of an account's seq-th event.
func PostingOf(seq uint32) Posting { return cycle[(seq-1)%uint32(len(cycle))] }

// trouble is what a posting can run into.
type trouble uint8

const (
	fine      trouble = iota
	declined          // a withdrawal that the balance does not cover is refused
	overdrawn         // a purchase is already authorised, so it posts whatever the balance
)

// book applies an event to a balance, which is held relative to the opening balance.
func book(balance *int64, seq uint32) trouble {
	p := PostingOf(seq)
	short := p.Amount < 0 && OpeningBalance+*balance+p.Amount < 0
	if short && p.Kind == withdrawal {
		return declined
	}
	if *balance += p.Amount; short {
		return overdrawn
	}
	return fine
}

// reference is the ledger as it would be with the logged events applied once each, in order. Only
// accounts with a gap in their log can depart from the cycle, so only those are kept.
type reference struct {
	balances map[uint32]int64
	troubled idset.Sparse
}

func newReference(logged *idset.Dense) reference {
	ref := reference{map[uint32]int64{}, idset.Sparse{}}
	for hole := range logged.Holes.All() {
		entity := hole.Entity
		if _, done := ref.balances[entity]; done {
			continue
		}
		var balance int64
		for r := (history.Record{Entity: entity, Seq: 1}); r.Seq <= logged.Top[entity]; r.Seq++ {
			if logged.Has(r) && book(&balance, r.Seq) != fine {
				ref.troubled.Add(r)
			}
		}
		ref.balances[entity] = balance
	}
	return ref
}

func (ref *reference) balance(entity, top uint32) int64 {
	balance, gaps := ref.balances[entity]
	if !gaps {
		for seq := range top % uint32(len(cycle)) {
			book(&balance, seq+1)
		}
	}
	return balance
}

// post books an applied event, and reports trouble that applying the log in order would not have had.
func (c *checker) post(a *account, r history.Record, fresh bool) {
	met := book(&a.balance, r.Seq)
	if met == fine || !c.wholeLog || c.trimmed || !c.logged.Has(r) || c.reference.troubled.Has(r) {
		return
	}
	// The cause may be a record that has yet to arrive, so the report waits for the end.
	if met == overdrawn {
		c.troubles = append(c.troubles, troubled{FalseOverdrafts, idset.Of(r)})
	} else if fresh {
		c.troubles = append(c.troubles, troubled{WrongDeclines, idset.Of(r)})
	}
}

type troubled struct {
	name Name
	id   idset.ID
}

// judgeTroubles puts each wrong decline and false overdraft down to what first upset its account.
func (c *checker) judgeTroubles() {
	for _, t := range c.troubles {
		if r := t.id.Record(); !c.doubts.about(r.Entity) {
			c.report(t.name, c.accounts[r.Entity].blame, witness(r, 0))
		}
	}
}
