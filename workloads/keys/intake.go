package keys

import (
	"slices"
	"sync"
	"sync/atomic"
)

const (
	chunkRows  = 8192
	chunkBytes = 1 << 20
	warmRows   = 128
)

// intake carries rows, a chunk at a time, from the goroutine that parses them to one that counts them.
type intake struct {
	filling     *chunk
	full, empty chan *chunk
	counting    sync.WaitGroup
	tooMany     atomic.Bool
}

// chunk is rows of cells: a key for each column and then, if there is one, the entity.
type chunk struct {
	text    []byte
	cells   []cell
	records []int64 // how many each row stands for
}

type cell struct{ from, to int32 } // to is null if there is no key

func (c *chunk) cell(i int) []byte {
	if at := c.cells[i]; at.to != null {
		return c.text[at.from:at.to]
	}
	return nil
}

// start makes a tally for each column, and begins counting.
func (s *Sample) start(columns []string, entity string) {
	for _, name := range columns {
		s.Columns, s.uses = append(s.Columns, newTally(name)), append(s.uses, uses{more: map[[2]int]bool{}})
	}
	if entity != "" {
		s.entities = newTally(entity)
	}
	const chunks = 4
	s.full, s.empty = make(chan *chunk, chunks), make(chan *chunk, chunks)
	for range chunks {
		s.empty <- &chunk{text: []byte{}}
	}
	s.filling = <-s.empty
	s.counting.Go(func() {
		for c := range s.full {
			s.count(c)
			c.text, c.cells, c.records = c.text[:0], c.cells[:0], c.records[:0]
			s.empty <- c
		}
	})
}

// add takes a row that stands for n records.
func (s *Sample) add(line int, cells [][]byte, n int64) error {
	c := s.filling
	for _, key := range cells {
		if len(key) > MaxLine {
			return atLine(line, "a key is longer than %d bytes", MaxLine)
		}
	}
	for _, key := range cells {
		at := cell{int32(len(c.text)), null}
		if c.text = append(c.text, key...); key != nil {
			at.to = int32(len(c.text))
		}
		c.cells = append(c.cells, at)
	}
	if c.records = append(c.records, n); len(c.records) == chunkRows || len(c.text) > chunkBytes {
		s.full <- c
		if s.filling = <-s.empty; s.tooMany.Load() {
			return atLine(line, "more than %d different keys; take a smaller sample", MaxDistinct)
		}
	}
	return nil
}

// finish waits until every row is counted.
func (s *Sample) finish() {
	if s.filling != nil {
		s.full <- s.filling
		close(s.full)
		s.counting.Wait()
	}
}

func (s *Sample) count(c *chunk) {
	tallies := s.Columns
	if s.entities != nil {
		tallies = append(slices.Clone(tallies), s.entities)
	}
	ids := make([][warmRows]int, len(tallies))
	var hashes [warmRows]uint64
	for first := 0; first < len(c.records); first += warmRows {
		records := c.records[first:min(first+warmRows, len(c.records))]
		for column, t := range tallies {
			for row := range records {
				hashes[row] = t.hash(c.cell((first+row)*len(tallies) + column))
			}
			t.warm(hashes[:len(records)])
			for row, n := range records {
				key := c.cell((first+row)*len(tallies) + column)
				if t == s.entities && len(key) == 0 {
					key = nil // a row that is of no entity
				}
				ids[column][row] = t.add(key, hashes[row], n)
			}
			if t.Distinct() > MaxDistinct {
				s.tooMany.Store(true)
			}
		}
		for column := 0; column < len(s.Columns) && s.entities != nil; column++ {
			for row := range records {
				s.uses[column].note(ids[len(s.Columns)][row], ids[column][row])
			}
		}
	}
}

func (u *uses) note(entity, key int) {
	switch {
	case entity == null:
	case entity == len(u.first):
		u.first = append(u.first, key)
	case key != u.first[entity] || key == null:
		u.more[[2]int{entity, key}] = true
	}
}
