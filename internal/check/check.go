package check

import (
	"fmt"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/idset"
)

// AllEntities lets Check take its witnesses from any entity.
const AllEntities = -1

type checker struct {
	run   *history.Run
	src   history.Source
	focus int64
	Result
	found []uint16 // for each entity, a bit for each Name that it shows

	// What is known of each stream. A finding that rests on a record's absence needs the whole stream.
	wholeSends, wholeLog, wholeDeliveries bool
	trimmed                               bool // retention removed the start of a partition

	sent            idset.Dense
	failed, aborted idset.Sparse
	logged          idset.Dense
	occupied        map[int32]offsets // positions of the final log that hold an intact record
	damaged         map[position]bool
	reference       reference
	application
}

type position struct {
	partition int32
	offset    int64
}

// Check judges a history. With a focus other than AllEntities, witnesses are of that entity alone.
func Check(run *history.Run, src history.Source, focus int64) *Result {
	c := &checker{
		run: run, src: src, focus: focus, found: make([]uint16, run.Entities),
		sent: idset.NewDense(run.Entities), logged: idset.NewDense(run.Entities),
		occupied: map[int32]offsets{}, damaged: map[position]bool{},
	}
	if run.Damage != nil {
		c.breakPremise("the history is incomplete: %v", run.Damage)
	}
	for p, bounds := range run.Ending.Partitions {
		if bounds.Start > 0 && !c.trimmed {
			c.trimmed = true
			c.breakPremise("retention removed records (partition %d starts at offset %d)", p, bounds.Start)
		}
	}

	c.wholeSends = c.each(history.Sends, c.countSends)
	c.wholeLog = c.readLog() && run.Ending.Audited
	if c.wholeLog && (c.logged.Size < c.sent.Size || !c.wholeSends) {
		c.each(history.Sends, c.findMissing)
	}
	c.readDeliveries()

	c.needs(c.wholeSends && c.wholeLog && !c.trimmed, Lost, Corrupt, Duplicated, ReorderedInLog, Split)
	c.needs(!c.Findings[Lost].Unjudged && run.Ending.Flushed, Undelivered)
	c.needs(c.wholeDeliveries && run.Ending.Drained, Redelivered, Reordered, Zombie, Superseded)
	c.needs(c.settled(), Vanished, Skipped, WrongState, WrongDeclines, FalseOverdrafts)
	c.judgeDoubts()
	for _, top := range c.logged.Top {
		c.Comparable = c.Comparable || top > 1
	}
	result := c.Result // a copy, so that the checker's sets can be freed
	return &result
}

// settled reports whether the history holds the whole log and all that the application did with it.
func (c *checker) settled() bool {
	return c.wholeLog && !c.trimmed && c.wholeDeliveries && c.run.Ending.Drained
}

func (c *checker) needs(met bool, names ...Name) {
	for _, n := range names {
		c.Findings[n].Unjudged = !met
	}
}

// each reads a stream and reports whether it was whole. Batches that name an impossible record are
// damage, and are kept from fn.
func (c *checker) each(stream history.Stream, fn func(*history.Batch)) bool {
	whole := true
	entities := uint32(c.run.Entities)
	err := c.src.Each(stream, func(b *history.Batch) {
		if b.Outcome != history.Damaged {
			for i := range b.Records {
				if r := &b.Records[i]; r.Entity >= entities || r.Seq == 0 {
					whole = false
					return
				}
			}
		}
		fn(b)
	})
	if err != nil {
		c.breakPremise("the history is incomplete: %v", err)
	} else if !whole {
		c.breakPremise("the history is incomplete: the %s file names records outside this run", stream)
	}
	return whole && err == nil
}

func (c *checker) breakPremise(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Broken, text) {
		c.Broken = append(c.Broken, text)
	}
}

// report counts one instance of a finding.
func (c *checker) report(name Name, cause Cause, w Witness) {
	f := &c.Findings[name]
	f.Count++
	f.Causes[cause]++
	if w.Seq == 0 {
		return
	}
	if best := &f.Witnesses[cause]; (c.focus == AllEntities || c.focus == int64(w.Entity)) &&
		(best.Seq == 0 || w.cost() < best.cost()) {
		*best = w
	}
	if c.found[w.Entity]&(1<<name) == 0 {
		c.found[w.Entity] |= 1 << name
		f.Entities++
	}
}

func witness(r history.Record, other uint32) Witness { return Witness{r.Entity, r.Seq, other} }
