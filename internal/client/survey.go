package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/orderbench/orderbench/internal/history"
)

// surveyTimeout is how long a survey waits for a broker that may be paused.
const surveyTimeout = time.Second

// askAll puts a question to every broker at once and returns the answers that came in time. During a
// fault no single broker can be trusted to be there, or to be up to date.
func askAll[R kmsg.Response](ctx context.Context, a *Admin, ask func(context.Context, kmsg.Requestor) (R, error)) []R {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	var answers []R
	var mu sync.Mutex
	var wg sync.WaitGroup
	for _, id := range a.Brokers {
		wg.Go(func() {
			if answer, err := ask(ctx, a.cl.Broker(int(id))); err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers = append(answers, answer)
			}
		})
	}
	wg.Wait()
	return answers
}

// Partition is where one partition lives.
type Partition struct {
	Leader, Epoch int32
	Replicas, ISR []int32
}

// Layout is one broker's view of a topic.
type Layout struct {
	ID         [16]byte
	Partitions []Partition
	Brokers    []int32
}

// ReadLayout asks one broker about a topic.
func ReadLayout(ctx context.Context, broker kmsg.Requestor, topic string) (Layout, error) {
	reply, err := metadata(topic)(ctx, broker)
	if err != nil {
		return Layout{}, err
	}
	return layoutOf(reply)
}

func metadata(topic string) func(context.Context, kmsg.Requestor) (*kmsg.MetadataResponse, error) {
	return func(ctx context.Context, broker kmsg.Requestor) (*kmsg.MetadataResponse, error) {
		req := kmsg.NewPtrMetadataRequest()
		req.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
		return req.RequestWith(ctx, broker)
	}
}

func layoutOf(reply *kmsg.MetadataResponse) (Layout, error) {
	if len(reply.Topics) != 1 {
		return Layout{}, errors.New("the broker did not describe the topic")
	}
	t := reply.Topics[0]
	layout := Layout{ID: t.TopicID, Partitions: make([]Partition, len(t.Partitions))}
	for _, p := range t.Partitions {
		if uint(p.Partition) >= uint(len(t.Partitions)) {
			return Layout{}, errors.New("the broker described only part of the topic")
		}
		layout.Partitions[p.Partition] = Partition{p.Leader, p.LeaderEpoch, p.Replicas, p.ISR}
	}
	for _, b := range reply.Brokers {
		layout.Brokers = append(layout.Brokers, b.NodeID)
	}
	return layout, kerr.ErrorForCode(t.ErrorCode)
}

// views returns each answering broker's view of the topic.
func (a *Admin) views(ctx context.Context) (views [][]Partition) {
	for _, reply := range askAll(ctx, a, metadata(a.Topic)) {
		if layout, err := layoutOf(reply); err == nil {
			views = append(views, layout.Partitions)
		}
	}
	return views
}

// Layout is the newest that any broker knows of each partition.
func (a *Admin) Layout(ctx context.Context) ([]Partition, error) {
	var newest []Partition
	for _, view := range a.views(ctx) {
		for i, p := range view {
			if i == len(newest) {
				newest = append(newest, p)
			} else if p.Epoch > newest[i].Epoch || (p.Epoch == newest[i].Epoch && len(p.ISR) < len(newest[i].ISR)) {
				newest[i] = p
			}
		}
	}
	if newest == nil {
		return nil, errors.New("no broker describes the topic")
	}
	return newest, nil
}

// Healthy succeeds if every broker agrees that the topic has at least the given number of
// partitions with every replica in sync, and every leader answers for its partitions.
func (a *Admin) Healthy(ctx context.Context, partitions int) error {
	views := a.views(ctx)
	if len(views) < len(a.Brokers) {
		return fmt.Errorf("%d of %d brokers describe the topic", len(views), len(a.Brokers))
	}
	for _, view := range views {
		if len(view) < partitions {
			return fmt.Errorf("a broker knows %d of %d partitions", len(view), partitions)
		}
		for i, p := range view {
			if p.Leader < 0 || len(p.ISR) < len(p.Replicas) {
				return fmt.Errorf("partition %d has %d of %d replicas in sync", i, len(p.ISR), len(p.Replicas))
			}
		}
	}
	if i := slices.Index(a.Offsets(ctx, End, partitions), history.Nowhere); i >= 0 {
		return fmt.Errorf("the leader of partition %d does not answer", i)
	}
	return nil
}

// Edge is one end of a partition's log.
type Edge int64

// The edges, as the timestamps that ask for them.
const (
	End   Edge = -1
	Start Edge = -2
)

// Offsets reads one edge of each partition; history.Nowhere where no leader answered.
func (a *Admin) Offsets(ctx context.Context, edge Edge, partitions int) []int64 {
	offsets := slices.Repeat([]int64{history.Nowhere}, partitions)
	for _, reply := range askAll(ctx, a, func(ctx context.Context, broker kmsg.Requestor) (*kmsg.ListOffsetsResponse, error) {
		topic := kmsg.ListOffsetsRequestTopic{Topic: a.Topic}
		for p := range int32(partitions) {
			topic.Partitions = append(topic.Partitions,
				kmsg.ListOffsetsRequestTopicPartition{Partition: p, CurrentLeaderEpoch: -1, Timestamp: int64(edge), MaxNumOffsets: 1})
		}
		req := kmsg.NewPtrListOffsetsRequest()
		req.Topics = append(req.Topics, topic)
		return req.RequestWith(ctx, broker)
	}) {
		for _, t := range reply.Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode == 0 && uint(p.Partition) < uint(partitions) {
					offsets[p.Partition] = max(offsets[p.Partition], p.Offset)
				}
			}
		}
	}
	return offsets
}

// Committed reads the group's offsets: 0 for a partition it has never committed, and
// history.Nowhere throughout if the coordinator did not answer.
func (a *Admin) Committed(ctx context.Context, partitions int) []int64 {
	offsets := slices.Repeat([]int64{history.Nowhere}, partitions)
	for _, reply := range askAll(ctx, a, func(ctx context.Context, broker kmsg.Requestor) (*kmsg.OffsetFetchResponse, error) {
		req := kmsg.NewPtrOffsetFetchRequest()
		req.Groups = append(req.Groups, kmsg.NewOffsetFetchRequestGroup())
		req.Groups[0].Group = a.Topic // with no topics named, it gives all
		return req.RequestWith(ctx, broker)
	}) {
		for _, group := range reply.Groups {
			if group.ErrorCode != 0 { // as from every broker but the coordinator
				continue
			}
			answer := make([]int64, partitions)
			for _, t := range group.Topics {
				for _, p := range t.Partitions {
					if uint(p.Partition) < uint(partitions) {
						if answer[p.Partition] = max(p.Offset, 0); p.ErrorCode != 0 {
							answer[p.Partition] = history.Nowhere
						}
					}
				}
			}
			for p := range offsets {
				offsets[p] = max(offsets[p], answer[p])
			}
		}
	}
	return offsets
}

// LogBytes is the size on one broker's disk of its replicas of the topic.
func (a *Admin) LogBytes(ctx context.Context, broker int32, partitions int) (total uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	var set kadm.TopicsSet
	for p := range int32(partitions) {
		set.Add(a.Topic, p)
	}
	dirs, err := a.adm.DescribeBrokerLogDirs(ctx, broker, set)
	return uint64(max(dirs.Size(), 0)), err
}

// ActiveController is the leader of the controller quorum.
func (a *Admin) ActiveController(ctx context.Context) (int32, error) {
	req := kmsg.NewPtrDescribeQuorumRequest()
	req.Topics = []kmsg.DescribeQuorumRequestTopic{{
		Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}},
	}}
	reply, err := req.RequestWith(ctx, a.cl)
	if err != nil {
		return 0, err
	}
	for _, t := range reply.Topics {
		for _, p := range t.Partitions {
			return p.LeaderID, kerr.ErrorForCode(p.ErrorCode)
		}
	}
	return 0, errors.Join(errors.New("the quorum was not described"), kerr.ErrorForCode(reply.ErrorCode))
}
