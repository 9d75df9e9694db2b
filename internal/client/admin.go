package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/orderbench/orderbench/internal/secure"
)

// Admin sets up, watches and changes the run's topic and group. Its connections suffer no faults.
type Admin struct {
	Target
	Brokers   []int32 // the ids of all brokers, in order
	ClusterID string

	cl  *kgo.Client
	adm *kadm.Client
}

// Connect waits until the cluster lists at least the given number of brokers.
func Connect(ctx context.Context, t Target, brokers int) (*Admin, error) {
	cl, err := t.New(nil, kgo.MetadataMinAge(50*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }))
	if err != nil {
		return nil, err
	}
	a := &Admin{Target: t, cl: cl, adm: kadm.NewClient(cl)}
	err = Until(ctx, func(ctx context.Context) error {
		// kadm would answer this from its cache.
		described, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}).RequestWith(ctx, cl)
		if err != nil {
			return refusal(err)
		}
		a.Brokers = nil
		for _, b := range described.Brokers {
			a.Brokers = append(a.Brokers, b.NodeID)
		}
		if slices.Sort(a.Brokers); len(a.Brokers) < brokers {
			return fmt.Errorf("%d of %d brokers are up", len(a.Brokers), brokers)
		}
		if described.ClusterID != nil {
			a.ClusterID = *described.ClusterID
		}
		// Logging in can take longer than a survey waits, so each connection is opened beforehand.
		var all errgroup.Group
		for _, id := range a.Brokers {
			all.Go(func() error {
				_, err := kmsg.NewPtrApiVersionsRequest().RequestWith(ctx, cl.Broker(int(id)))
				if err != nil {
					return fmt.Errorf("broker %d, at the address that it advertises: %w", id, err)
				}
				return nil
			})
		}
		return all.Wait()
	})
	if err != nil {
		cl.Close()
		return nil, err
	}
	return a, nil
}

// Close closes the admin's connections.
func (a *Admin) Close() { a.cl.Close() }

// ErrRefused marks an error in which the cluster turned down what the scenario asked for.
var ErrRefused = errors.New("the cluster refused")

// refusal marks an error that asking again would not change.
func refusal(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	alert, _ := errors.AsType[*net.OpError](err)
	for _, known := range []error{
		kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState, secure.ErrNoToken, kerr.GroupAuthorizationFailed,
		kerr.TopicAuthorizationFailed,
	} {
		if errors.Is(err, known) || untrusted || (alert != nil && alert.Op == "remote error") {
			return fmt.Errorf("%w this client, or was not trusted by it: %w", ErrRefused, err)
		}
	}
	return err
}

// CreateTopic creates a topic. It never takes over one that exists.
func (a *Admin) CreateTopic(ctx context.Context, name string, partitions, replication int, config map[string]string) error {
	values := map[string]*string{}
	for k, v := range config {
		values[k] = &v
	}
	created, err := a.adm.CreateTopic(ctx, int32(partitions), int16(replication), values, name)
	if slices.Contains([]error{kerr.InvalidConfig, kerr.PolicyViolation, kerr.InvalidReplicationFactor, kerr.TopicAuthorizationFailed}, created.Err) {
		return fmt.Errorf("%w topic %s or its topic.config: %s (%w)", ErrRefused, name, created.ErrMessage, created.Err)
	}
	if err != nil {
		return fmt.Errorf("creating topic %s: %w %s", name, err, created.ErrMessage)
	}
	return nil
}

// Delete removes the run's group and the given topics.
func (a *Admin) Delete(ctx context.Context, topics ...string) error {
	a.deleteGroup(ctx)
	deleted, err := a.adm.DeleteTopics(ctx, topics...)
	for _, topic := range deleted {
		if !errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
			err = errors.Join(err, topic.Err)
		}
	}
	return err
}

// deleteGroup first puts out any member that crashed or is static. If it fails, the group expires by
// itself once its topic has gone.
func (a *Admin) deleteGroup(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := a.adm.DeleteGroup(ctx, a.Topic); !errors.Is(err, kerr.NonEmptyGroup) {
		return
	}
	leave := kmsg.LeaveGroupRequest{Group: a.Topic}
	classic, _ := a.adm.DescribeGroups(ctx, a.Topic)
	for _, m := range classic[a.Topic].Members {
		leave.Members = append(leave.Members, kmsg.LeaveGroupRequestMember{MemberID: m.MemberID, InstanceID: m.InstanceID})
	}
	if leave.Members == nil {
		serverSide, _ := a.adm.DescribeConsumerGroups(ctx, a.Topic)
		for _, m := range serverSide[a.Topic].Members {
			leave.Members = append(leave.Members, kmsg.LeaveGroupRequestMember{MemberID: m.MemberID, InstanceID: m.InstanceID})
		}
	}
	_, _ = leave.RequestWith(ctx, a.cl)
	_, _ = a.adm.DeleteGroup(ctx, a.Topic)
}

// StartGroup commits offset 0 for every partition, so that the group begins as one in production
// does: with a coordinator, and a position to be behind from.
func (a *Admin) StartGroup(ctx context.Context, partitions int) error {
	var offsets kadm.Offsets
	for p := range int32(partitions) {
		offsets.AddOffset(a.Topic, p, 0, -1)
	}
	return Until(ctx, func(ctx context.Context) error { return refusal(a.adm.CommitAllOffsets(ctx, a.Topic, offsets)) })
}

// GroupType is the protocol that the group really runs: classic or consumer.
func (a *Admin) GroupType(ctx context.Context) (string, error) {
	groups, err := a.adm.ListGroupsByType(ctx, []string{"consumer"})
	if _, ok := groups[a.Topic]; ok {
		return "consumer", nil
	}
	return "classic", err
}

// Coordinator is the broker that coordinates the group.
func (a *Admin) Coordinator(ctx context.Context) (int32, error) {
	found := a.adm.FindGroupCoordinators(ctx, a.Topic)
	return found[a.Topic].NodeID, found.Error()
}

// AddPartitions grows the topic to the given total.
func (a *Admin) AddPartitions(ctx context.Context, total int) error {
	grown, err := a.adm.UpdatePartitions(ctx, total, a.Topic)
	return errors.Join(err, grown.Error())
}

// MoveLeaders hands each partition that a broker leads to another replica that is in sync, by making
// that replica the preferred one and calling an election. It returns the partitions that moved.
func (a *Admin) MoveLeaders(ctx context.Context, from int32) ([]int32, error) {
	layout, err := a.Layout(ctx)
	if err != nil {
		return nil, err
	}
	var moves kadm.AlterPartitionAssignmentsReq
	var chosen []int32
	for id, p := range layout {
		i := slices.IndexFunc(p.Replicas, func(r int32) bool { return r != from && slices.Contains(p.ISR, r) })
		if p.Leader == from && i >= 0 {
			moves.Assign(a.Topic, int32(id), slices.Concat(p.Replicas[i:], p.Replicas[:i]))
			chosen = append(chosen, int32(id))
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("broker %d leads no partition that has another replica in sync", from)
	}
	moved, err := a.adm.AlterPartitionAssignments(ctx, moves)
	if err = errors.Join(err, moved.Error()); err != nil {
		return nil, err
	}
	var set kadm.TopicsSet
	set.Add(a.Topic, chosen...)
	if _, err := a.adm.ElectLeaders(ctx, kadm.ElectPreferredReplica, set); err != nil {
		return nil, err
	}
	return chosen, Until(ctx, func(ctx context.Context) error {
		layout, err := a.Layout(ctx)
		if err == nil && slices.ContainsFunc(chosen, func(p int32) bool { return layout[p].Leader == from }) {
			return fmt.Errorf("broker %d still leads", from)
		}
		return err
	})
}
