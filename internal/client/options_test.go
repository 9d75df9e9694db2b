package client

import (
	"testing"

	"github.com/orderbench/orderbench/internal/props"
)

func TestKeysLandWhereTheRealClientsPutThem(t *testing.T) {
	for _, c := range []struct {
		hash             props.Hash
		key              string
		partitions, want int
	}{
		{props.Murmur2, "TT0124", 15, 10},
		{props.CRC32, "TT0124", 15, 9},
		{props.Murmur2, "fd7af248-ce5c-46a5-93d7-1c0c9005b99d", 32, 26},
		{props.CRC32, "test", 840, 76},
		{props.FNV1a, "a", 1000, 76}, // FNV-1a of "a" is 0xe40c292c, which is -468,965,076 when signed
	} {
		if got := Hasher(c.hash)([]byte(c.key), c.partitions); got != c.want {
			t.Errorf("%s puts %q in partition %d of %d, not %d", c.hash, c.key, got, c.partitions, c.want)
		}
	}
}
