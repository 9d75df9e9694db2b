package chaos

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// Draw makes a random schedule for a load of the given length, from the kinds that allow accepts.
// Broker faults follow one another with time to rejoin between them, so one broker at most is
// impaired; client faults do the same beside them. Faults that break order by nature are left out.
func Draw(seed uint64, length time.Duration, allow func(Kind) bool) []Fault {
	const (
		s           = time.Second
		rejoin      = 15 * s // for a restarted broker, or a group that lost a member, to be whole again
		mostAdded   = 3
		rollingTime = 60 * s
		tail        = 6 * s // of load after the last fault, in which recovery can be seen
	)
	rng := rand.New(rand.NewPCG(seed, 3))
	upTo := func(d time.Duration) time.Duration { return time.Duration(rng.Int64N(int64(d/s)+1)) * s }

	var faults []Fault
	added := 0
	for _, brokers := range []bool{true, false} {
		for at := 2*s + upTo(4*s); ; {
			menu := slices.DeleteFunc(Kinds(), func(k Kind) bool {
				takes := k.Default.For
				if k.Default.Do == "rolling-restart" {
					takes = rollingTime
				}
				return k.Scope == OnTopic || k.NeedsContainers() != brokers || !allow(k) || at+takes+tail > length
			})
			if len(menu) == 0 {
				break
			}
			kind := menu[rng.IntN(len(menu))]
			f := kind.Default
			if f.At = at; slices.Contains(kind.Options, "target") && f.Do != "move-leader" {
				targets := kind.Scope.Targets()
				f.Target = targets[rng.IntN(len(targets))]
			}
			if f.Do == "add-consumer" {
				if added++; added > mostAdded && at+rejoin+tail <= length { // or a long run would gather members without end
					f.For = rejoin
				}
			}
			faults = append(faults, f)

			at += f.For + s + upTo(3*s)
			switch {
			case f.Do == "rolling-restart":
				at += rollingTime
			case brokers:
				at += rejoin
			case f.Do == "crash-consumer":
				at += rejoin / 2
			}
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	return faults
}
