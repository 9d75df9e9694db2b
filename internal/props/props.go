// Package props knows Kafka's client properties: their names in each client, their defaults, the
// rules by which they conflict, and what they come to when taken together.
package props

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Client is a Kafka client library whose defaults and rules apply.
type Client string

// The clients.
const (
	Java       Client = "java"
	Librdkafka Client = "librdkafka"
	FranzGo    Client = "franz-go"
)

// Problem is a property that cannot be accepted. Its text never repeats a value that may be secret.
type Problem struct {
	Name  string // as the user spelled it
	Cause string
	Known []string // if the name is unknown, the names that it could have been
	// Foreign means that the property is not wrong in itself: a real client might honour it.
	Foreign bool
}

// Resolved is what a set of properties comes to.
type Resolved struct {
	Effective map[string]string // every honoured property, defaults included
	Spelled   map[string]string // for each of those that was given, the name that it was given under
	Harmless  map[string]string // what was given and is not applied, with the reason
	Notes     []string          // what the client would do silently
	Problems  []Problem
}

// reader takes properties out of a user's set, by the rules of one client. What is left when it
// has finished is either harmless, unsupported or unknown.
type reader struct {
	client Client
	given  map[string]string
	role   Role
	known  []string
	Resolved
}

func newReader(client Client, role Role, given map[string]string) *reader {
	return &reader{
		client: client, given: maps.Clone(given), role: role,
		Resolved: Resolved{Effective: map[string]string{}, Spelled: map[string]string{}, Harmless: map[string]string{}},
	}
}

// by picks the value for the reader's client.
func by[T any](r *reader, java, librdkafka, franzGo T) T {
	switch r.client {
	case Librdkafka:
		return librdkafka
	case FranzGo:
		return franzGo
	}
	return java
}

func (r *reader) isSet(name string) bool { return r.Spelled[name] != "" }

func (r *reader) refuse(name, format string, args ...any) {
	if r.isSet(name) {
		name = r.Spelled[name]
	}
	r.Problems = append(r.Problems, Problem{Name: name, Cause: fmt.Sprintf(format, args...)})
}

// errUnmodelled marks a value that the real client takes.
var errUnmodelled = errors.New("orderbench does not model it")

// read takes a property, under its name or one of librdkafka's aliases for it.
func read[T any](r *reader, name, fallback string, parse func(string) (T, error)) T {
	names := []string{name}
	if r.client == Librdkafka {
		names = append(names, librdkafkaAliases[name]...)
	}
	r.known = append(r.known, names...)
	text := fallback
	for _, alias := range names {
		value, ok := r.given[alias]
		if !ok {
			continue
		}
		delete(r.given, alias)
		if value = strings.TrimSpace(value); r.isSet(name) && value != text {
			r.refuse(name, "is another name for %s, which is set to a different value", alias)
		}
		text, r.Spelled[name] = value, alias
	}
	v, err := parse(text)
	if err != nil {
		r.refuse(name, "%.80q: %v", Shown(name, text), err)
		r.Problems[len(r.Problems)-1].Foreign = errors.Is(err, errUnmodelled)
		text = fallback
		v, _ = parse(text)
	}
	if text != "" {
		r.Effective[name] = text
	}
	return v
}

func (r *reader) integer(name string, fallback, least int) int {
	return read(r, name, strconv.Itoa(fallback), func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if matches("max.block.ms buffer.memory metadata.max.age.ms *.backoff.*", name) { // Java takes these up to Long.MAX_VALUE
			n = min(n, math.MaxInt32)
		}
		if err == nil && n >= int64(least) && n <= math.MaxInt32 {
			return int(n), nil
		}
		bounds := fmt.Errorf("use a whole number from %d to %d", least, math.MaxInt32)
		if err == nil && n > 0 && n < int64(least) && r.role == ConsumerRole { // franz-go's limit, not the client's
			return 0, fmt.Errorf("%w; %w", errUnmodelled, bounds)
		}
		return 0, bounds
	})
}

func (r *reader) millis(name string, fallback, least int) time.Duration {
	return time.Duration(r.integer(name, fallback, least)) * time.Millisecond
}

// linger is millis, except that librdkafka takes fractions.
func (r *reader) linger(fallback int) time.Duration {
	if r.client != Librdkafka {
		return r.millis("linger.ms", fallback, 0)
	}
	return read(r, "linger.ms", strconv.Itoa(fallback), func(text string) (time.Duration, error) {
		ms, err := strconv.ParseFloat(text, 64)
		if err != nil || !(ms >= 0 && ms <= 900_000) {
			return 0, errors.New("use a number from 0 to 900000")
		}
		return time.Duration(ms * float64(time.Millisecond)), nil
	})
}

func (r *reader) boolean(name string, fallback bool) bool {
	return r.choice(name, strconv.FormatBool(fallback), "true", "false") == "true"
}

func (r *reader) choice(name, fallback string, choices ...string) string {
	return read(r, name, fallback, func(text string) (string, error) {
		if text = strings.ToLower(text); !slices.Contains(choices, text) && text != fallback {
			return "", errors.New("use one of " + strings.Join(choices, ", "))
		}
		return text, nil
	})
}

// finish accounts for every property that was not read.
func (r *reader) finish() Resolved {
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		if reason, ok := Harmless(name); ok {
			r.Harmless[name] = reason
		} else if reason, ok := lookUp(unsupported, name); ok {
			r.Problems = append(r.Problems, Problem{Name: name, Cause: "cannot be honoured: " + reason, Foreign: true})
		} else if IsConnection(name) && (Knows(Java, r.role, name) || Knows(Librdkafka, r.role, name)) {
			continue
		} else if r.client != FranzGo && Knows(r.client, r.role, name) {
			r.Harmless[name] = "it is not modelled, and cannot change order or delivery"
		} else {
			r.Problems = append(r.Problems, Problem{name, fmt.Sprintf("not a property that orderbench knows for client %s", r.client), r.known, true})
		}
	}
	return r.Resolved
}
