package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// engineTimeout bounds one action on a node, a controlled shutdown included.
const engineTimeout = 90 * time.Second

// Outcome is what came of one occurrence of a fault.
type Outcome struct {
	Do, Target         string
	Synthetic          bool
	Start, Struck, End time.Time
	Proven             bool
	Evidence           string // why it is proven, or why not
	Partitions         []int32
}

// Observer is told of each occurrence, from several goroutines.
type Observer interface {
	Struck(Outcome)
	Ended(Outcome)
}

// Play runs a schedule against the stage. The load began at began and goes on until ctx ends, which
// is also when every fault still in force is healed. Repeats are scheduled to finish within length,
// if it is known. Play's error is a failure to heal; a fault that misses is an Outcome.
func (s *Stage) Play(ctx context.Context, faults []Fault, began time.Time, length time.Duration, o Observer) error {
	s.rng, s.impaired = rand.New(rand.NewPCG(s.Seed, 2)), map[string]bool{}
	errs := make([]error, len(faults))
	var wg sync.WaitGroup
	for i, f := range slices.SortedStableFunc(slices.Values(faults), func(a, b Fault) int { return cmp.Compare(a.At, b.At) }) {
		sleep(ctx, time.Until(began.Add(f.At)))
		wg.Go(func() {
			for at := f.At; errs[i] == nil; at += f.Every {
				due := sleep(ctx, time.Until(began.Add(at)))
				if at > f.At && (!due || (length > 0 && time.Since(began)+f.For+time.Second > length)) {
					return
				}
				if errs[i] = s.occur(ctx, f, o); f.Every == 0 {
					return
				}
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (s *Stage) occur(ctx context.Context, f Fault, o Observer) error {
	kind, _ := KindOf(f.Do)
	out := Outcome{Do: f.Do, Target: f.Target, Synthetic: kind.Synthetic, Start: time.Now()}
	b, missed := blow{}, errors.New("the load ended before it was due")
	if ctx.Err() == nil {
		b, missed = kind.strike(ctx, s, f)
	}
	out.Struck, out.Evidence, out.Partitions = time.Now(), b.evidence, b.partitions
	if b.target != "" {
		out.Target = b.target
	}
	if missed == nil {
		o.Struck(out)
		if b.lasts && f.For == 0 {
			<-ctx.Done()
		}
		sleep(ctx, f.For)
	}

	healing, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	if missed == nil && b.prove != nil {
		out.Evidence, missed = b.prove(healing)
	}
	var err error
	if b.heal != nil {
		if err = b.heal(healing); err != nil {
			err = fmt.Errorf("healing %s on %s: %w", f.Do, out.Target, err)
		}
	}
	if out.End, out.Proven = time.Now(), missed == nil; missed != nil {
		out.Evidence = missed.Error()
	}
	o.Ended(out)
	return err
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
