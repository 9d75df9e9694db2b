package history

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func randomBatches(rng *rand.Rand, n, longest int) (all []Batch) {
	for range n {
		b := Batch{Head: Head{
			Outcome: Outcome(1 + rng.IntN(int(Unfinished))), Flags: Flags(rng.IntN(16)), Partition: rng.Int32N(MaxPartitions+1) - 1,
			Lease: rng.Uint32(), Offset: max(rng.Int64N(1<<40)-1<<38, Nowhere), At: Micros(rng.Int64N(1 << 45)),
		}}
		for range 1 + rng.IntN(longest) {
			b.Records = append(b.Records, Record{rng.Uint32() >> rng.IntN(32), rng.Uint32(), Micros(rng.Int64N(1 << 45))})
		}
		all = append(all, b)
	}
	return all
}

func save(t *testing.T, run uint32, batches []Batch) string {
	t.Helper()
	dir := t.TempDir()
	r, err := Create(dir, Header{Run: run})
	if err != nil {
		t.Fatal(err)
	}
	for i := range batches {
		r.Sends.Write(&batches[i])
		if err := r.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	r.Event(Event{Ending: &Ending{Audited: true}})
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

// load reads the sends back, joined again where the writer had to split them.
func load(dir string) (all []Batch, err error) {
	s, err := Open(dir)
	if err != nil {
		return nil, err
	}
	j := Joiner{Emit: func(b *Batch) { all = append(all, Batch{b.Head, slices.Clone(b.Records)}) }}
	err = s.Each(Sends, func(b *Batch) {
		for i, r := range b.Records {
			head := b.Head
			head.Offset = b.OffsetOf(i)
			j.Add(head, r)
		}
	})
	j.Flush()
	return all, errors.Join(err, s.Damage)
}

func TestBatchesComeBackAsWritten(t *testing.T) {
	for seed, longest := range []int{1, 50, 3 * maxBatch} {
		want := randomBatches(rand.New(rand.NewPCG(uint64(seed), 0)), 12, longest)
		if got, err := load(save(t, 1, want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("batches of up to %d records differ: %v", longest, err)
		}
	}
}

func TestEveryCutAndEveryFlippedByteIsNoticed(t *testing.T) {
	want := randomBatches(rand.New(rand.NewPCG(1, 0)), 4, 3)
	dir := save(t, 1, want)
	for _, name := range []string{string(Sends), eventsFile} {
		path := filepath.Join(dir, subdir, name)
		intact, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		spoilt := [][]byte{append(slices.Clone(intact), 0)}
		for i := range intact {
			flipped := slices.Clone(intact)
			flipped[i] ^= 1 << (i % 8)
			spoilt = append(spoilt, intact[:i], flipped)
		}
		for i, data := range append(spoilt, intact) {
			if err := os.WriteFile(path, data, 0o644); err != nil {
				t.Fatal(err)
			}
			got, err := load(dir)
			if (err == nil) != (i == len(spoilt)) {
				t.Fatalf("%s, variant %d of %d: the error is %v", name, i, len(spoilt), err)
			}
			if len(got) > 0 && !reflect.DeepEqual(got, want[:len(got)]) {
				t.Fatalf("%s, variant %d: what was read is not a prefix of what was written", name, i)
			}
		}
	}
}

func TestAFileFromElsewhereIsNoticed(t *testing.T) {
	batches := randomBatches(rand.New(rand.NewPCG(2, 0)), 2, 3)
	for name, from := range map[string]string{
		"another run":             filepath.Join(save(t, 2, batches), subdir, string(Sends)),
		"another run, with none":  filepath.Join(save(t, 2, nil), subdir, string(Sends)),
		"another stream, as ours": filepath.Join(save(t, 1, batches), subdir, string(Log)),
	} {
		dir := save(t, 1, batches)
		if err := os.Rename(from, filepath.Join(dir, subdir, string(Sends))); err != nil {
			t.Fatal(err)
		}
		if _, err := load(dir); err == nil {
			t.Errorf("the file of %s was accepted", name)
		}
	}
}

func TestAStampCoversTheWholeValueAndTheRun(t *testing.T) {
	value, want := make([]byte, 40), Record{7, 1 << 31, 1 << 50}
	Stamp(value, 9, want, Replay|Handed)
	if got, flags, ok := ReadStamp(value, 9); !ok || got != want || flags != Replay|Handed {
		t.Fatalf("read %+v, %v, %t", got, flags, ok)
	}
	if _, _, ok := ReadStamp(value, 8); ok {
		t.Error("another run's stamp was accepted")
	}
	for i := range value {
		flipped := slices.Clone(value)
		flipped[i] ^= 0x10
		_, _, flippedOK := ReadStamp(flipped, 9)
		if _, _, cutOK := ReadStamp(value[:i], 9); flippedOK || cutOK {
			t.Errorf("damage at byte %d went unnoticed", i)
		}
	}
}

func FuzzDecodeFrame(f *testing.F) {
	for _, b := range randomBatches(rand.New(rand.NewPCG(3, 0)), 3, 4) {
		f.Add(new(deltas).append(nil, b.Head, b.Records))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		_ = decodeFrame(frame, new(Batch), func(b *Batch) {
			if len(b.Records) == 0 || b.Partition < Nowhere || b.Partition >= MaxPartitions {
				t.Fatalf("decoded an impossible batch: %+v", b.Head)
			}
		})
	})
}
