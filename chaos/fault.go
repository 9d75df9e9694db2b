// Package chaos breaks things on a schedule and proves that it did. Each fault is one file and one
// line of the Kinds table, and acts only through the small interfaces of a Stage.
package chaos

import (
	"context"
	"slices"
	"time"
)

// Fault is one entry of a schedule. Which fields apply depends on its Kind.
type Fault struct {
	Do     string
	At     time.Duration // from the start of the load
	Target string
	For    time.Duration // until it is healed
	Every  time.Duration // from one occurrence to the next; 0 is once

	By    time.Duration // delay: the least time to a reply
	CPU   float64       // slow-broker: the share of one core that is left
	Count int           // add-partitions: how many; 0 doubles them
	Drain bool          // add-partitions: let consumers catch up first
	Rate  float64       // replay-dlq: records a second; 0 is full speed
	Keys  bool          // replay-dlq: keep the records' keys
}

// Scope is what a kind of fault acts on, and so what a run must have for it.
type Scope int

// The scopes.
const (
	OnBroker     Scope = iota // one real broker, chosen by Target
	OnCluster                 // real nodes, chosen by the fault
	OnTopic                   // the run's topics
	OnConnection              // the connections of the clients named by Target
	OnPod                     // one member of the application, chosen by Target
	OnGroup                   // the consumer group
)

// Kind is one way to break things.
type Kind struct {
	Default   Fault // its name, with a default for every field that it uses
	Scope     Scope
	Options   []string // the keys that it takes besides do, at and every
	Synthetic bool     // the harness fakes it on the wire
	strike    func(context.Context, *Stage, Fault) (blow, error)
}

// blow is a fault in force. A strike that fails may still return one that needs healing.
type blow struct {
	target     string
	evidence   string
	partitions []int32
	// prove, if set, is asked just before healing for what shows that the fault did its work.
	prove func(context.Context) (evidence string, err error)
	heal  func(context.Context) error
	lasts bool // with no For, it stays in force until the load ends
}

// Kinds lists every fault. Default times outlast what must notice them: the controller fences a
// silent broker after 9 s, and a consumer's session is 6 s with a heartbeat every 3.
func Kinds() []Kind {
	const s = time.Second
	timed := []string{"target", "for"}
	return []Kind{
		{Fault{Do: "kill-broker", Target: Leader, For: 10 * s}, OnBroker, timed, false, killBroker},
		{Fault{Do: "stop-broker", Target: Leader, For: 5 * s}, OnBroker, timed, false, stopBroker},
		{Fault{Do: "pause-broker", Target: Leader, For: 12 * s}, OnBroker, timed, false, pauseBroker},
		{Fault{Do: "isolate-broker", Target: Leader, For: 14 * s}, OnBroker, timed, false, isolateBroker},
		{Fault{Do: "slow-broker", Target: Leader, For: 8 * s, CPU: 0.02}, OnBroker, append(timed, "cpu"), false, slowBroker},
		{Fault{Do: "move-leader", Target: Leader}, OnBroker, []string{"target"}, false, moveLeader},
		{Fault{Do: "rolling-restart"}, OnCluster, nil, false, rollingRestart},
		{Fault{Do: "kill-controller", For: 5 * s}, OnCluster, []string{"for"}, false, killController},
		{Fault{Do: "add-partitions"}, OnTopic, []string{"count", "drain"}, false, addPartitions},
		{Fault{Do: "delay", Target: All, For: 5 * s, By: 200 * time.Millisecond}, OnConnection, append(timed, "by"), true, delay},
		{Fault{Do: "cut-connections", Target: All}, OnConnection, timed, true, cutConnections},
		{Fault{Do: "drop-replies", Target: Producers, For: 3 * s}, OnConnection, []string{"for"}, true, dropReplies},
		{Fault{Do: "refuse-produce", Target: Producers, For: 3 * s}, OnConnection, []string{"for"}, true, refuseProduce},
		{Fault{Do: "restart-consumer", Target: Busiest, For: 2 * s}, OnPod, timed, false, restartConsumer},
		{Fault{Do: "crash-consumer", Target: Busiest, For: 3 * s}, OnPod, timed, false, crashConsumer},
		{Fault{Do: "freeze-consumer", Target: Busiest, For: 12 * s}, OnPod, timed, false, freezeConsumer},
		{Fault{Do: "stall-handler", Target: Busiest, For: 5 * s}, OnPod, timed, false, stallHandler},
		{Fault{Do: "add-consumer"}, OnGroup, []string{"for"}, false, addConsumer},
		{Fault{Do: "replay-dlq", Keys: true}, OnTopic, []string{"rate", "keys"}, false, replayDeadLetters},
	}
}

// KindOf finds a kind by name.
func KindOf(name string) (Kind, bool) {
	kinds := Kinds()
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Default.Do == name }); i >= 0 {
		return kinds[i], true
	}
	return Kind{}, false
}

// NeedsContainers reports whether the fault acts on real nodes.
func (k Kind) NeedsContainers() bool { return k.Scope == OnBroker || k.Scope == OnCluster }
