package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/chaos"
	"github.com/orderbench/orderbench/internal/scenario"
)

// choiceValue is a flag that takes one of a few words.
type choiceValue struct {
	value   *string
	choices []string
}

func (c choiceValue) String() string { return *c.value }
func (c choiceValue) Type() string   { return "string" }

func (c choiceValue) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.choices, text) {
		return errors.New("use one of " + strings.Join(c.choices, ", "))
	}
	*c.value = text
	return nil
}

func choiceFlag(cmd *cobra.Command, to *string, name, fallback, usage string, choices ...string) {
	*to = fallback
	cmd.Flags().Var(choiceValue{to, choices}, name, usage+": "+strings.Join(choices, ", "))
	complete(cmd, name, choices...)
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	// It fails only for a flag that does not exist or has its completion already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// percentValue is a flag that takes a share, written with its % sign.
type percentValue struct{ share *float64 }

func (p percentValue) String() string { return scenario.FormatPercent(*p.share) }
func (p percentValue) Type() string   { return "percent" }

func (p percentValue) Set(text string) (err error) {
	*p.share, err = scenario.ParsePercent(text)
	return err
}

// overrideValue is a flag that sets a scenario key. All such flags share one list, so the last wins.
type overrideValue struct {
	list      *[]scenario.Override
	flag, key string // no key means that the flag's text is key=value
	kind      string
}

func (o overrideValue) String() string { return "" }
func (o overrideValue) Type() string   { return o.kind }

func (o overrideValue) Set(text string) error {
	*o.list = append(*o.list, override("--"+o.flag, o.key, text))
	return nil
}

// override never fails, so that a mistake in one flag is reported along with all the others.
func override(flag, key, text string) scenario.Override {
	if key != "" {
		return scenario.Override{Flag: flag, Key: key, Value: text, Malformed: strings.TrimSpace(text) == ""}
	}
	key, value, ok := strings.Cut(text, "=")
	return scenario.Override{Flag: flag, Key: key, Value: value, Malformed: !ok}
}

// scenarioFlags adds the flags that shape a scenario.
func scenarioFlags(cmd *cobra.Command, in *scenario.Input) {
	flags := cmd.Flags()
	flags.SortFlags = false
	configFlags(cmd, in)
	flags.Var(overrideValue{&in.Sets, "set", "", "key=value"}, "set", "override any scenario key, as in producer.acks=1 (repeatable)")
	flags.StringArrayVar(&in.Faults, "fault", nil, "add a fault, as in kill-broker@10s or kill-broker@10s,for=8s (repeatable)")
	flags.BoolVar(&in.Chaos, "chaos", false, "add a random schedule of faults, drawn from the seed")
	for _, f := range []struct{ flag, key, kind, usage string }{
		{"rate", "workload.rate", "rate", "records a second, or max (default 5000)"},
		{"duration", "duration", "time", "length of the load (default 30s)"},
		{"records", "records", "count", "length of the load in records, in place of --duration"},
		{"key", "workload.key", "kind", "entity, none, random or event-type (default entity)"},
		{"skew", "workload.skew", "skew", "uniform, zipf(s) or hot(a%, b%) (default zipf(1.1))"},
		{"entities", "workload.entities", "count", "entities whose order is checked (default 10000)"},
		{"keys", "workload.keys.file", "file", "replay the distribution of a sample of real keys"},
		{"size", "workload.size", "bytes", "size of a value (default 256)"},
		{"partitions", "topic.partitions", "count", "partitions of the topic (default 12)"},
		{"members", "app.members", "count", "pods in the consumer group (default 4)"},
		{"client", "client", "name", "whose defaults and retry rules: java, librdkafka or franz-go (default java, or the dialect of --config)"},
		{"seed", "seed", "number", "seed of the workload and of --chaos (default 7)"},
		{"max-rate", "limits.rate", "rate", "the most records a second for an external cluster, or max (default 10000)"},
		{"max-bytes", "limits.bytes", "bytes", "the most that a run writes to an external cluster (default 1GiB)"},
		{"max-partitions", "limits.partitions", "count", "the most partitions on an external cluster (default 100)"},
	} {
		flags.Var(overrideValue{&in.Sets, f.flag, f.key, f.kind}, f.flag, f.usage)
	}

	var faults []string
	for _, k := range chaos.Kinds() {
		faults = append(faults, k.Default.Do+"@10s")
	}
	complete(cmd, "fault", faults...)
	complete(cmd, "key", "entity", "none", "random", "event-type")
	complete(cmd, "client", "java", "librdkafka", "franz-go")
	cmd.ValidArgsFunction = cobra.FixedCompletions(scenario.Catalogue(), cobra.ShellCompDirectiveDefault)
}

func configFlags(cmd *cobra.Command, in *scenario.Input) {
	cmd.Flags().StringArrayVar(&in.Configs, "config", nil, "your own client configuration: Java, librdkafka, kcat or Spring Boot (repeatable)")
	profileFlag(cmd, &in.Profiles)
}

func profileFlag(cmd *cobra.Command, to *[]string) {
	cmd.Flags().StringSliceVar(to, "profile", nil, "Spring Boot's active profiles (default those that the file chooses)")
}

// shardValue is the flag --shard.
type shardValue struct{ shard *scenario.Shard }

func (s shardValue) String() string { return "" }
func (s shardValue) Type() string   { return "I/N" }
func (s shardValue) Set(text string) (err error) {
	*s.shard, err = scenario.ParseShard(text)
	return err
}
