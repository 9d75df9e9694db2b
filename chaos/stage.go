package chaos

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// Nodes are the cluster's processes. Each method succeeds only if it did what it says.
type Nodes interface {
	Kill(ctx context.Context, id int32) error
	Stop(ctx context.Context, id int32) error
	Start(ctx context.Context, id int32) error
	Pause(ctx context.Context, id int32) error
	Resume(ctx context.Context, id int32) error
	Isolate(ctx context.Context, id int32) error
	Rejoin(ctx context.Context, id int32) error
	LimitCPU(ctx context.Context, id int32, share float64) error
	Throttled(ctx context.Context, id int32) (time.Duration, error)
}

// Partition is one partition of the run's topic.
type Partition struct {
	Leader   int32
	Replicas []int32
	Records  int64
}

// Topic is the run's topic, as Kafka's admin API shows and changes it.
type Topic interface {
	Partitions(ctx context.Context) ([]Partition, error)
	Coordinator(ctx context.Context) (int32, error)
	ActiveController(ctx context.Context) (int32, error)
	MoveLeaders(ctx context.Context, from int32) ([]int32, error)
	// AwaitHealthy returns once every replica is in sync.
	AwaitHealthy(ctx context.Context) error
	// Grow adds partitions and returns once producers and consumers have been told.
	Grow(ctx context.Context, total int) error
	// Quiesce holds the load and returns once all that was sent has been handled.
	Quiesce(ctx context.Context) (resume func(), err error)
	// Replay starts copying dead letters back, for the rest of the run, and returns its count.
	Replay(rate float64, keys bool) (replayed func() int64)
}

// Network is the connections of one client process.
type Network interface {
	Delay(time.Duration) (undo func())
	Cut() (closed int, mend func())
	DropReply(on bool)
	RefuseProduce(on bool)
	Disturbed() int64
}

// Pod is one member of the application.
type Pod interface {
	Name() string
	Owned() []int32
	Joined() bool
	Start()
	// Stop lets it finish its poll, commit and leave.
	Stop(ctx context.Context) error
	// Crash ends it with no commit and no leave.
	Crash()
	// Hold stops its handlers before their next effect. It reports whether one got there in time.
	Hold(ctx context.Context, patience time.Duration) (caught bool, release func())
	// Freeze stops its connections, and with them its heartbeats.
	Freeze() (thaw func())
}

// Clients are the run's producers and consumers.
type Clients interface {
	Networks(target string) []Network
	Pods() []Pod
	AddPod() Pod
}

// Stage is all that faults act on.
type Stage struct {
	Brokers []int32
	Nodes   Nodes // nil unless the cluster is of real nodes
	Topic   Topic
	Clients Clients
	Seed    uint64

	mu       sync.Mutex
	rng      *rand.Rand
	impaired map[string]bool // brokers and pods that a fault holds now
}
