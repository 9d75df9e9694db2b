package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/orderbench/orderbench/internal/litter"
)

// createTopic first notes the topic down where it would outlive a killed run, for clean to find.
func (r *run) createTopic(ctx context.Context, name string, partitions int, config map[string]string) error {
	if r.cluster.Lasts && !r.Keep {
		if err := litter.Note(litter.Item{Topic: name, Brokers: r.cluster.Bootstrap, External: r.External}); err != nil {
			r.Observer.Event("if this run is killed, clean will not know of its topic: " + err.Error())
		}
	}
	// Seen through even after Ctrl-C, so that it is known whether there is a topic to delete.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), teardownTimeout)
	defer cancel()
	err := r.admin.CreateTopic(ctx, name, partitions, r.Topic.Replication, config)
	if _, answered := errors.AsType[*kerr.Error](err); answered && !errors.Is(err, kerr.RequestTimedOut) {
		litter.Forget(name)
	} else {
		r.topics = append(r.topics, name)
	}
	if err == nil && r.External {
		r.Observer.Event("created topic " + name)
	}
	return err
}

// lifetime is what a second topic shares with the first on an external cluster.
func (r *run) lifetime() map[string]string {
	if !r.External {
		return nil
	}
	return map[string]string{"retention.ms": r.Topic.Config["retention.ms"], "cleanup.policy": "delete"}
}

func (r *run) deleteTopics() {
	if r.Keep || len(r.topics) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), teardownTimeout)
	defer cancel()
	if err := r.admin.Delete(ctx, r.topics...); err != nil {
		r.note(r.Redact(fmt.Sprintf("topic %s could not be deleted; orderbench clean tries again: %v", r.target.Topic, err)))
		return
	}
	for _, name := range r.topics {
		litter.Forget(name)
	}
}
