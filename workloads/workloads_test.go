package workloads

import (
	"bytes"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func TestDrawsFollowTheSkewAndSequencesHaveNoGaps(t *testing.T) {
	const entities, draws = 200, 400_000
	for text, topShare := range map[string]float64{
		"uniform": 1.0 / entities, "zipf(1)": 1 / 5.878, "Zipf( 0.5 )": 1 / 26.86, "hot(1%, 50%)": 0.25, "zipf(2000)": 1,
	} {
		skew, err := ParseSkew(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, producers := range []int{1, 3} {
			counts := make([]uint32, entities)
			for p, s := range NewStreams(1, entities, producers, skew.Weights(entities)) {
				for range int(s.Share * draws) {
					entity, seq := s.Next()
					if counts[entity]++; seq != counts[entity] || int(entity)%producers != p {
						t.Fatalf("%s: producer %d drew event %d of entity %d as its number %d", text, p, seq, entity, counts[entity])
					}
				}
			}
			if got := float64(counts[0]) / draws; math.Abs(got-topShare) > 0.06*topShare {
				t.Errorf("%s, %d producers: the busiest entity has %.4f of the traffic, not %.4f", text, producers, got, topShare)
			}
		}
	}
}

// A seed must give the same workload in every release, or a saved scenario would not repeat.
func TestASeedNamesOneWorkload(t *testing.T) {
	sample := func(seed uint64) string {
		s, c := NewStreams(seed, 1000, 1, Skew{Zipf: 1.1}.Weights(1000))[0], Content{Seed: seed, Key: KeyRandom}
		text, payload := "", make([]byte, 3)
		for range 3 {
			entity, seq := s.Next()
			c.Fill(payload, entity, seq)
			text += fmt.Sprintf("%d.%d %s %x;", entity, seq, c.AppendKey(nil, entity, seq), payload)
		}
		return text
	}
	if got := sample(7); got != "0.1 dbc9d233f4aa1d05 0cdc98;19.1 fe64b16e54686348 bca20e;125.1 9340ecf1a7a4d25d 25e91b;" || got == sample(8) {
		t.Errorf("seed 7 gives %s", got)
	}
}

func TestPayloadsCompressAsMuchAsStated(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, share := range []float64{0, 0.5, 0.9} {
		c := Content{Compressible: share}
		var all bytes.Buffer
		for seq := range uint32(1000) {
			payload := make([]byte, 1001)
			c.Fill(payload, 1, seq)
			all.Write(payload)
		}
		if saved := 1 - float64(len(encoder.EncodeAll(all.Bytes(), nil)))/float64(all.Len()); math.Abs(saved-share) > 0.02 {
			t.Errorf("payloads that are %.0f%% compressible shrank by %.0f%%", 100*share, 100*saved)
		}
	}
}

func TestPaces(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		rate            string
		backlog         int64
		halfway, theEnd int64
	}{
		{"5_000", 0, 25_000, 50_000},
		{"100", 700, 1200, 1700},
		{"burst(100, 1000, 4s, 2s)", 0, 1400, 2800},
		{"ramp(100, 300)", 0, 750, 2000},
		{"ramp(300, 100)", 0, 1250, 2000},
		{"steps(100, 500)", 0, 500, 3000},
	} {
		rate, err := ParseRate(c.rate)
		if again, _ := ParseRate(rate.String()); err != nil || again.String() != rate.String() {
			t.Fatalf("%s: %v", c.rate, err)
		}
		pace := rate.Pace(10*s, c.backlog)
		for at, want := range map[time.Duration]int64{5 * s: c.halfway, 10 * s: c.theEnd} {
			if got, due := pace.Count(at), pace.Due(float64(want)); got != want || (due-at).Abs() > time.Microsecond {
				t.Errorf("%s: %d records by %v, not %d, which is due at %v", c.rate, got, at, want, due)
			}
		}
	}
}

func TestBadSkewsAndRatesAreRefused(t *testing.T) {
	for _, text := range []string{"", "zipf", "zipf(0)", "zipf(nan)", "zipf(inf)", "zipf(1,1)", "hot(1, 50)", "hot(100%, 5%)"} {
		if _, err := ParseSkew(text); err == nil {
			t.Errorf("skew %q was accepted", text)
		}
	}
	for _, text := range []string{"", "0", "-5", "5,000", "1e9", "nan", "0x10", "ramp(1)", "burst(1,2)", "burst(1,2,3,4)", "steps()"} {
		if _, err := ParseRate(text); err == nil {
			t.Errorf("rate %q was accepted", text)
		}
	}
}
