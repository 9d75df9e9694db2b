package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// The targets that are not a number.
const (
	Leader      = "leader"      // the broker that leads the most traffic
	Follower    = "follower"    // a broker that follows the busiest partition
	Coordinator = "coordinator" // the broker that coordinates the consumer group
	Busiest     = "busiest"     // the member that owns the most traffic
	Random      = "random"
	Producers   = "producers"
	Consumers   = "consumers"
	All         = "all"
)

// Targets are the names that a scope's faults accept. Brokers and members also go by number.
func (s Scope) Targets() []string {
	return map[Scope][]string{
		OnBroker: {Leader, Follower, Coordinator, Random}, OnPod: {Busiest, Random}, OnConnection: {Producers, Consumers, All},
	}[s]
}

// patience is how long a fault waits for something to strike: long enough to outlast a failover.
const patience = 20 * time.Second

// eventually repeats try until it succeeds, patience runs out or ctx ends.
func eventually(ctx context.Context, try func() error) error {
	for giveUp := time.Now().Add(patience); ; {
		if err := try(); err == nil || time.Now().After(giveUp) || !sleep(ctx, 50*time.Millisecond) {
			return err
		}
	}
}

// claim takes the first candidate that no other fault holds, shuffling them first if asked.
func (s *Stage) claim(candidates []string, shuffle bool) (name string, release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shuffle {
		s.rng.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	}
	i := slices.IndexFunc(candidates, func(name string) bool { return !s.impaired[name] })
	if i < 0 {
		return "", nil, errors.New("nothing that fits the target was there and free of other faults")
	}
	name = candidates[i]
	s.impaired[name] = true
	return name, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.impaired, name)
	}, nil
}

func brokerName(id int32) string { return fmt.Sprintf("broker %d", id) }

// victim is a broker that a fault has claimed.
type victim struct {
	id      int32
	led     []int32
	release func()
}

func (s *Stage) claimBroker(ctx context.Context, target string) (v victim, err error) {
	err = eventually(ctx, func() error {
		partitions, err := s.Topic.Partitions(ctx)
		if err != nil {
			return err
		}
		ids, err := s.brokersFor(ctx, target, partitions)
		if err != nil {
			return err
		}
		names := make([]string, len(ids))
		byName := map[string]int32{}
		for i, id := range ids {
			names[i], byName[brokerName(id)] = brokerName(id), id
		}
		name, release, err := s.claim(names, target == Random)
		v = victim{id: byName[name], release: release}
		v.led = ledBy(v.id, partitions)
		return err
	})
	return v, err
}

func ledBy(broker int32, partitions []Partition) (led []int32) {
	for id, p := range partitions {
		if p.Leader == broker {
			led = append(led, int32(id))
		}
	}
	return led
}

// brokersFor lists the brokers that fit a target, best first.
func (s *Stage) brokersFor(ctx context.Context, target string, partitions []Partition) ([]int32, error) {
	switch target {
	case Random:
		return slices.Clone(s.Brokers), nil
	case Coordinator:
		id, err := s.Topic.Coordinator(ctx)
		return []int32{id}, err
	case Follower:
		busiest := slices.MaxFunc(partitions, func(a, b Partition) int { return cmp.Compare(a.Records, b.Records) })
		return slices.DeleteFunc(slices.Clone(busiest.Replicas), func(id int32) bool { return id == busiest.Leader }), nil
	case Leader:
		traffic := map[int32]int64{}
		for _, p := range partitions {
			traffic[p.Leader] += p.Records + 1
		}
		leaders := slices.DeleteFunc(slices.Clone(s.Brokers), func(id int32) bool { return traffic[id] == 0 })
		slices.SortStableFunc(leaders, func(a, b int32) int { return cmp.Compare(traffic[b], traffic[a]) })
		return leaders, nil
	}
	id, err := strconv.ParseInt(target, 10, 32)
	return []int32{int32(id)}, err
}

// onBroker claims a broker, impairs it, and returns a blow that mends it. The engine's calls are
// seen through even if the load ends meanwhile, so that the broker is always in a known state.
func (s *Stage) onBroker(ctx context.Context, f Fault, did string, impair, mend func(context.Context, int32) error) (blow, victim, error) {
	v, err := s.claimBroker(ctx, f.Target)
	if err != nil {
		return blow{}, v, err
	}
	b := blow{
		target: brokerName(v.id), partitions: v.led, evidence: fmt.Sprintf("%s; it led %s", did, count(len(v.led), "partition")),
		heal: func(ctx context.Context) error {
			defer v.release()
			return mend(ctx, v.id)
		},
	}
	steady, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	return b, v, impair(steady, v.id)
}

// onPod claims a member that owns partitions. The blow's heal calls mend.
func (s *Stage) onPod(ctx context.Context, f Fault, impair func(Pod) (did string, mend func(), err error)) (b blow, err error) {
	var pod Pod
	var release func()
	if err := eventually(ctx, func() error {
		partitions, err := s.Topic.Partitions(ctx)
		if err != nil {
			return err
		}
		var names []string
		pods, traffic := map[string]Pod{}, map[string]int64{}
		for i, p := range s.Clients.Pods() {
			owned := p.Owned()
			if len(owned) == 0 || (f.Target != Busiest && f.Target != Random && f.Target != strconv.Itoa(i+1)) {
				continue
			}
			names, pods[p.Name()] = append(names, p.Name()), p
			for _, id := range owned {
				if int(id) < len(partitions) {
					traffic[p.Name()] += partitions[id].Records
				}
			}
		}
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(traffic[b], traffic[a]) })
		b.target, release, err = s.claim(names, f.Target == Random)
		pod = pods[b.target]
		return err
	}); err != nil {
		return blow{}, fmt.Errorf("no such member owned a partition: %w", err)
	}

	b.partitions = pod.Owned()
	did, mend, err := impair(pod)
	b.evidence = fmt.Sprintf("%s; it owned %s", did, count(len(b.partitions), "partition"))
	b.heal = func(context.Context) error {
		mend()
		release()
		return nil
	}
	return b, err
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
