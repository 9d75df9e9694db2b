package keys

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"
)

// Partitioner is how one client places keys.
type Partitioner struct {
	Name         string
	Place        func(key []byte, partitions int) int
	SpreadsEmpty bool // it treats an empty key as none
}

// Question is what to work out about a sample.
type Question struct {
	Partitions   []int
	Partitioners []Partitioner
	Others       []Partitioner // clients to compare the first layout with; they share no state with the rest
	Handler      time.Duration // 0 leaves the ceiling out
}

// Analysis is what one candidate key would do.
type Analysis struct {
	Column   string   `json:"column"`
	Records  int64    `json:"records"`
	Distinct int      `json:"distinct"`
	Null     int64    `json:"null"`
	Empty    int64    `json:"empty"`
	Entities int      `json:"entities,omitempty"`
	Hottest  []Hot    `json:"hottest"`
	Layouts  []Layout `json:"layouts"`
	// Clients is what would move from the first layout if only the client changed.
	Clients map[string]Moved `json:"client_change"`
	Notes   []string         `json:"notes"`
}

// Hot is one of the busiest keys.
type Hot struct {
	Key       string  `json:"key"`
	Records   int64   `json:"records"`
	Share     float64 `json:"share"`
	Partition int     `json:"partition"` // in the first layout; -1 if it is spread
}

// Layout is the sample on one partition count, by one client.
type Layout struct {
	Partitioner string  `json:"partitioner"`
	Partitions  int     `json:"partitions"`
	Records     []int64 `json:"records"` // records with no key are spread evenly
	Busiest     float64 `json:"busiest_share"`
	Unused      int     `json:"empty_partitions"`
	// Useful is how many consumers can be kept busy before the busiest partition is the limit.
	Useful int `json:"useful_consumers"`
	// Ceiling is the records a second at which the busiest partition fills a consumer of its own.
	Ceiling float64 `json:"ceiling_per_s,omitempty"`
	Moved   Moved   `json:"moved"`                    // from the first layout
	Split   *int    `json:"split_entities,omitempty"` // those whose records are in more than one partition
}

// Moved is the share of keys, and of keyed records, that change partition.
type Moved struct {
	Keys    float64 `json:"keys"`
	Records float64 `json:"records"`
}

const hottest = 10

// spread stands for the partition of a key that has no fixed one.
const spread = -1

// Analyse answers the question for each column.
func (s *Sample) Analyse(q Question) (all []Analysis) {
	for c, t := range s.Columns {
		a := Analysis{
			Column: t.Name, Records: t.Records, Distinct: t.Distinct(), Null: t.Nulls,
			Hottest: []Hot{}, Clients: map[string]Moved{}, Notes: append([]string{}, s.Notes...),
		}
		others := make([][]int32, len(q.Others))
		var wg sync.WaitGroup
		wg.Go(func() {
			for i, p := range q.Others {
				others[i] = t.place(p, q.Partitions[0], nil)
			}
		})
		a.inspect(t)
		var first, places []int32
		for _, p := range q.Partitioners {
			for _, n := range q.Partitions {
				if places = t.place(p, n, places); first == nil {
					first = slices.Clone(places)
				}
				l := t.layout(places, n, q.Handler)
				if l.Partitioner, l.Moved = p.Name, t.moved(first, places); s.entities != nil {
					a.Entities, l.Split = s.entities.Distinct(), new(s.uses[c].split(places, n))
				}
				a.Layouts = append(a.Layouts, l)
			}
		}
		wg.Wait()
		for i, p := range q.Others {
			a.Clients[p.Name] = t.moved(first, others[i])
		}
		for _, id := range t.Busiest(hottest) {
			a.Hottest = append(a.Hottest, Hot{Printable(t.Key(id)), t.Count(id), float64(t.Count(id)) / float64(t.Records), int(first[id])})
		}
		all = append(all, a)
	}
	return all
}

// inspect finds empty keys, and keys that may not be what the producer really sends.
func (a *Analysis) inspect(t *Tally) {
	var padded, mangled int
	for id := range t.Distinct() {
		switch key := t.Key(id); {
		case len(key) == 0:
			a.Empty = t.Count(id)
		case !utf8.Valid(key):
			mangled++
		case len(bytes.TrimSpace(key)) < len(key):
			padded++
		}
	}
	if padded > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("keys that begin or end with white space (%d) were hashed with it", padded))
	}
	if mangled > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("keys that are not UTF-8 (%d) were hashed as the bytes they are; if they are text, save the file as UTF-8", mangled))
	}
}

// Printable is a key as text, quoted if it is empty, binary or hard to see.
func Printable(key []byte) string {
	if quoted := strconv.Quote(string(key)); len(key) == 0 || len(bytes.TrimSpace(key)) < len(key) || bytes.ContainsFunc(key, func(r rune) bool {
		return r == utf8.RuneError || !strconv.IsPrint(r)
	}) {
		return quoted
	}
	return string(key)
}

// place is the partition of every key, in the memory of into.
func (t *Tally) place(p Partitioner, partitions int, into []int32) []int32 {
	into = slices.Grow(into[:0], t.Distinct()+1)
	for id := range t.Distinct() {
		if key := t.Key(id); len(key) == 0 && p.SpreadsEmpty {
			into = append(into, spread)
		} else {
			into = append(into, int32(p.Place(key, partitions)))
		}
	}
	return into
}

func (t *Tally) layout(places []int32, partitions int, handler time.Duration) Layout {
	l := Layout{Partitions: partitions, Records: make([]int64, partitions)}
	loose := t.Nulls
	for id, p := range places {
		if p == spread {
			loose += t.Count(id)
		} else {
			l.Records[p] += t.Count(id)
		}
	}
	for p := range l.Records {
		if l.Records[p] += (loose + int64(partitions-1-p)) / int64(partitions); l.Records[p] == 0 {
			l.Unused++
		}
	}
	most := slices.Max(l.Records)
	l.Busiest, l.Useful = float64(most)/float64(t.Records), int((t.Records+most-1)/most)
	if handler > 0 {
		l.Ceiling = 1 / handler.Seconds() / l.Busiest
	}
	return l
}

func (t *Tally) moved(from, to []int32) Moved {
	var keys, records int64
	for id := range from {
		if from[id] != to[id] {
			keys, records = keys+1, records+t.Count(id)
		}
	}
	return Moved{float64(keys) / float64(max(len(from), 1)), float64(records) / float64(max(t.Records-t.Nulls, 1))}
}

// split counts the entities whose keys do not all lead to one partition.
func (u uses) split(places []int32, partitions int) int {
	where := func(id int) int32 {
		if id == null {
			return spread
		}
		return places[id]
	}
	split := map[int]bool{}
	for use := range u.more {
		if at := where(use[1]); partitions > 1 && (at == spread || at != where(u.first[use[0]])) {
			split[use[0]] = true
		}
	}
	return len(split)
}
