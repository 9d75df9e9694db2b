package config

import (
	"strings"

	"github.com/orderbench/orderbench/internal/props"
)

// The listener's keys that a risk is read from.
const (
	asyncAcks   = "spring.kafka.listener.async-acks"
	retryTopics = "spring.kafka.retry.topic.enabled"
)

// listener turns the settings of Spring's listener container into those of the application.
func (b *binder) listener() {
	const prefix, consumer = "spring.kafka.listener.", string(props.ConsumerRole)
	if len(b.under(prefix)) > 0 {
		b.configures(props.ConsumerRole)
	}
	if s, ok := b.take(prefix+"concurrency", wholeNumber); ok {
		b.bind(App, "concurrency", s)
	}
	every, timed := b.take(prefix+"ack-time", milliseconds)
	mode, chosen := b.take(prefix+"ack-mode", ackMode)
	auto := b.find(consumer, "enable.auto.commit")
	switch manual := strings.HasPrefix(mode.Value, "manual"); {
	case !chosen:
	case auto != nil && strings.EqualFold(auto.Value, "true") && manual:
		b.Problems = append(b.Problems, Problem{mode.Source, mode.Key + ": Spring refuses a manual ack mode with enable.auto.commit=true"})
	case auto != nil && strings.EqualFold(auto.Value, "true"):
		b.note(mode, Ignored, "the client commits by itself, as enable.auto.commit is true")
	case mode.Value == "time":
		// Java's timer also commits between polls, and only what the application came back from.
		mode.Value, mode.Why = "true", "ack-mode TIME is run as the client's own timer"
		b.bind(consumer, "enable.auto.commit", mode)
		if timed {
			b.bind(consumer, "auto.commit.interval.ms", every)
		}
	default:
		if manual {
			mode.Why = "your code is taken to acknowledge each record after it has handled it"
		} else if strings.HasPrefix(mode.Value, "count") {
			mode.Why = "it is run as BATCH, which repeats fewer records after a crash"
		}
		if mode.Value == "record" || mode.Value == "manualimmediate" {
			mode.Value = "each"
		} else if mode.Missing == "" {
			mode.Value = "after"
		}
		b.bind(App, "commit", mode)
	}

	for _, t := range []struct{ key, why string }{
		{asyncAcks, "app.workers with app.dispatch: any shows what handling out of order does"},
		{retryTopics, "app.failure.then: dead-letter with the replay-dlq fault shows what retry topics do"},
	} {
		if s, _ := b.take(t.key, truth); s.Value == "true" {
			b.Settings = append(b.Settings, Setting{Source: s.Source, Key: s.Key, Name: t.key, Status: Unsupported, Why: t.why})
		}
	}
	for key := range strings.FieldsSeq(`ack-count auth-exception-retry-interval auto-startup await-async-results-on-stop
		change-consumer-thread-name client-id idle-event-interval idle-partition-event-interval immediate-stop log-container-config
		missing-topics-fatal monitor-interval no-poll-threshold observation-enabled poll-timeout type`) {
		if s, ok := b.take(prefix+key, nil); ok {
			b.note(s, Irrelevant, "it is not modelled, and cannot change order or delivery")
		}
	}
	if s, ok := b.take(prefix+"idle-between-polls", milliseconds); ok && s.Value != "0" {
		b.note(s, Unsupported, "consumers poll without a pause, so they lag less than yours")
	}
}
