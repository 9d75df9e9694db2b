package workloads

import (
	"math"
	"math/bits"
)

// mix advances a wyrand state and returns its next 64 bits. It is written out so that a seed gives
// the same workload under every Go release, and so that it inlines.
func mix(state *uint64) uint64 {
	*state += 0xa0761d6478bd642f
	hi, lo := bits.Mul64(*state, *state^0xe7037ed1a0b428db)
	return hi ^ lo
}

// hash gives 64 well-spread bits for a pair of numbers.
func hash(a, b uint64) uint64 {
	state := mix(&a) ^ b
	state = mix(&state)
	return mix(&state)
}

// Stream draws the events of one producer. Of n producers, the i-th is the only writer of entities
// i, i+n, i+2n and so on.
type Stream struct {
	Share float64 // its part of all traffic

	state         uint64
	first, stride uint32
	seqs          []uint32 // the last sequence of each of its entities
	table         []column // nil when they are all equally likely
}

// column is one column of an alias table: keep the drawn entity with probability keep/2^32.
type column struct{ keep, other uint32 }

// NewStreams divides entities among producers, of which there must be no more than entities. A nil
// weight is the same for all.
func NewStreams(seed uint64, entities, producers int, weight func(entity int) float64) []*Stream {
	return Shard(0, 1, seed, entities, producers, weight)
}

// Shard is NewStreams for one of several machines, which has the entities index, index+shards and so
// on. Each stream's Share is of that machine's traffic.
func Shard(index, shards int, seed uint64, entities, producers int, weight func(entity int) float64) []*Stream {
	streams := make([]*Stream, producers)
	producers *= shards
	total := 0.0
	for local := range streams {
		p := local*shards + index
		n := (entities - p + producers - 1) / producers
		s := &Stream{
			Share: float64(n), state: hash(seed, uint64(p)),
			first: uint32(p), stride: uint32(producers), seqs: make([]uint32, n),
		}
		if weight != nil {
			weights := make([]float64, n)
			s.Share = 0
			for i := range weights {
				weights[i] = weight(p + i*producers)
				s.Share += weights[i]
			}
			s.table = aliasTable(weights, s.Share)
		}
		total += s.Share
		streams[local] = s
	}
	for _, s := range streams {
		s.Share /= total
	}
	return streams
}

// aliasTable builds Vose's alias table, which makes a weighted draw cost the same for any skew.
// It uses up weights.
func aliasTable(weights []float64, sum float64) []column {
	table := make([]column, len(weights))
	var light, heavy []uint32
	for i := range weights {
		table[i] = column{math.MaxUint32, uint32(i)}
		if weights[i] *= float64(len(weights)) / sum; weights[i] < 1 {
			light = append(light, uint32(i))
		} else {
			heavy = append(heavy, uint32(i))
		}
	}
	for len(light) > 0 && len(heavy) > 0 {
		l, h := light[len(light)-1], heavy[len(heavy)-1]
		light = light[:len(light)-1]
		table[l] = column{uint32(weights[l] * math.MaxUint32), h}
		if weights[h] -= 1 - weights[l]; weights[h] < 1 {
			heavy, light = heavy[:len(heavy)-1], append(light, h)
		}
	}
	return table
}

// Next draws an entity and gives its next sequence number, counting from 1.
func (s *Stream) Next() (entity, seq uint32) {
	r := mix(&s.state)
	i, _ := bits.Mul64(r, uint64(len(s.seqs)))
	if s.table != nil {
		if c := s.table[i]; uint32(r) > c.keep {
			i = uint64(c.other)
		}
	}
	s.seqs[i]++
	return s.first + uint32(i)*s.stride, s.seqs[i]
}

// Chosen reports whether an entity is among the given share (0 to 1) of entities that seed picks.
func Chosen(seed uint64, entity uint32, share float64) bool {
	return float64(hash(^seed, uint64(entity))>>11)/(1<<53) < share
}
