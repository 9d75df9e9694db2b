package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number writes a count with thousands separators.
func Number[N int | int32 | uint32 | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number of things.
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case noun == "entity":
		noun = "entities"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// figure writes a measurement to a precision that suits its size.
func figure(v float64) string {
	switch a := math.Abs(v); {
	case a >= 99.95 || v == 0:
		return whole(v)
	case a >= 1:
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', 2, 64)
}

func whole(v float64) string { return Number(int64(math.Round(v))) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func seconds(s float64) string { return fmt.Sprintf("%.1f s", s) }

func join(parts []string, none string) string { return cmp.Or(strings.Join(parts, ", "), none) }

// spans writes sorted numbers with runs shortened, as in 0-3, 7.
func spans(numbers []int32) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		part := fmt.Sprint(numbers[first])
		if i > first {
			part += fmt.Sprint("-", numbers[i])
		}
		parts = append(parts, part)
	}
	return join(parts, "none")
}

// RankedCauses are the finding's causes, the most common first.
func (f Finding) RankedCauses() []string {
	return slices.SortedFunc(maps.Keys(f.Causes), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.Causes[b], f.Causes[a]), cmp.Compare(a, b))
	})
}

func (f Finding) causesText() string {
	causes := f.RankedCauses()
	if len(causes) > 1 {
		for i, c := range causes {
			causes[i] += " " + Number(f.Causes[c])
		}
	}
	return strings.Join(causes, ", ")
}

// Sentence says in plain words what the finding counts.
func (f Finding) Sentence() string {
	noun, verb := "record", "were"
	what := map[string]string{
		"lost":                    "acknowledged and then lost",
		"undelivered":             "sent and never reached the log",
		"corrupt":                 "in the log damaged, or without having been sent",
		"duplicated":              "written to the log again",
		"reordered_in_log":        "written to the log out of order",
		"split":                   "spread over more than one partition",
		"vanished":                "delivered and then missing from the log",
		"redelivered":             "delivered again after a change of owner",
		"reordered":               "applied out of order",
		"zombie":                  "applied by a consumer that had already been replaced",
		"skipped":                 "committed past and never handled",
		"superseded":              "turned away as out of date",
		"wrong_state":             "left in the wrong state",
		"ledger.wrong_declines":   "wrongly declined",
		"ledger.false_overdrafts": "booked as a false overdraft",
	}[f.Name]
	switch f.Name {
	case "split", "wrong_state":
		noun = "entity"
	case "ledger.wrong_declines":
		noun = "withdrawal"
	case "ledger.false_overdrafts":
		noun = "purchase"
	}
	if f.Count == 1 {
		verb = "was"
	}
	return Count(f.Count, noun) + " " + verb + " " + what
}

// explainCause gives a cause in a sentence, and what to change.
func explainCause(finding, cause string) (why, fix string) {
	switch cause {
	case "no-key":
		return "The records had no key, so one entity's events went to different partitions, and Kafka keeps order only within one.",
			"Key every record by its entity (workload.key: entity)."
	case "unstable-key":
		return "One entity's events carried different keys, so they went to different partitions.",
			"Key every record by its entity (workload.key: entity)."
	case "partitions-added":
		return "Adding partitions moved the key, and its new events did not wait for those in its old partition.",
			"Pause producers and let consumers catch up before adding partitions (drain: true on the fault)."
	case "partitioner-mismatch":
		return "Two producers hashed the same key differently, and so chose different partitions.",
			"Give every producer one partitioner (workload.handover.partitioner; in librdkafka, partitioner=murmur2_random)."
	case "replay":
		return "The record came back from the dead-letter topic after later events of its entity had gone ahead.",
			"Retry in place (app.failure.then: retry), or, where each event carries whole state, use app.guard: version."
	case "producer-retry":
		if finding == "duplicated" {
			return "The producer got no acknowledgement and sent the batch again, though the broker had written it.",
				"Turn idempotence on (producer.enable.idempotence: true, with acks: all)."
		}
		return "The producer retried a batch, and it reached the log behind a later one.",
			"Turn idempotence on (producer.enable.idempotence: true, with acks: all)."
	case "handover":
		if finding == "zombie" {
			return "A consumer went on with its poll after the group had given its partition to another.",
				"Make the write conditional on the version (app.guard: version)."
		}
		return "The partition changed owner, and the new owner started from the last commit.",
			"Make handling safe to repeat (app.guard: dedupe for a ledger, version for state)."
	case "concurrent-handler":
		return "One consumer handled two events of the entity on different threads, and the later finished first.",
			"Send all of an entity's events to one worker (app.dispatch: key)."
	case "truncation":
		return "A replica that lacked the record became leader, and the log was cut back to match it.",
			"Use producer.acks: all, with min.insync.replicas: 2 and unclean.leader.election.enable: false on the topic."
	case "commit-ahead":
		return "A commit moved past the record though it had not been handled, so no one read it again.",
			"Commit after handling (app.commit: after), and never swallow a failure (app.failure.then)."
	case "never-acked":
		return "The producer gave up on the record, or never asked for an acknowledgement.",
			"Leave producer.retries at its default, with idempotence, acks: all and a delivery.timeout.ms that outlasts a failover."
	case "aborted-read":
		return "The consumer read a record of a transaction that was then aborted.", "Set consumer.isolation.level: read_committed."
	case "dead-lettered":
		return "The record went to the dead-letter topic and never came back.", "Replay dead letters (the replay-dlq fault), or retry in place."
	}
	return "The evidence fits no known cause.", "Run again with --keep, and read the topic at these offsets."
}
