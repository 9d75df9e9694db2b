package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orderbench/orderbench/internal/measure"
)

// maxRows bounds the tables that grow with a run. result.json always has every row.
const maxRows = 24

// Verdicts is the short report: the verdict, the findings and their evidence.
func (r *Result) Verdicts() *Document {
	d := &Document{Verdict: r.Verdict, Headline: r.Summary}
	d.add(Block{Text: r.setting()})
	d.add(Block{Title: "Premises that did not hold", Items: r.Premises})
	d.add(r.findingsBlock())
	if f, ok := r.MainFinding(); ok && len(f.Examples) > 0 {
		d.add(f.Examples[0].story(f.Name))
	}
	d.add(r.thresholdsBlock())
	return d
}

// Document is the whole report.
func (r *Result) Document() *Document {
	d := r.Verdicts()
	for _, b := range []Block{
		r.throughputBlock(), r.latencyBlock(), r.faultsBlock(), r.lagBlock(), r.partitionsBlock(), r.membersBlock(),
		r.rebalancesBlock(), r.brokersBlock(), {Title: "Notes", Items: r.Notes},
	} {
		d.add(b)
	}
	return d
}

// MainFinding is the broken finding nearest the root of the trouble, if any broke.
func (r *Result) MainFinding() (Finding, bool) {
	var all []Finding
	for _, name := range []string{
		"corrupt", "lost", "undelivered", "reordered_in_log", "duplicated", "skipped", "zombie", "reordered", "vanished",
	} {
		all = append(all, r.Findings[name])
	}
	all = append(all, r.AllFindings()...)
	i := slices.IndexFunc(all, func(f Finding) bool { return f.Count > 0 && r.Expectation(f.Name).Verdict == Fail })
	if i < 0 {
		return Finding{}, false
	}
	return all[i], true
}

// Where says what a run ran on.
func (r *Result) Where() string {
	if r.Cluster.Simulated {
		return Count(r.Cluster.Brokers, "simulated broker") + " (embedded: no replicas, and not Kafka's speed)"
	}
	switch c := r.Cluster; {
	case c.Image == "":
		return fmt.Sprintf("%s at %s (%s)", Count(c.Brokers, "external broker"), c.Bootstrap, c.Security)
	case c.Reused:
		return Count(c.Brokers, "kept Kafka broker") + " from " + c.Image
	default:
		return Count(c.Brokers, "Kafka broker") + " from " + c.Image
	}
}

func (r *Result) setting() []string {
	if r.Topic == "" { // the history has lost its header
		return nil
	}
	idempotence := "not idempotent"
	if r.Producer.Idempotent {
		idempotence = "idempotent"
	}
	c := r.Records
	counts := fmt.Sprintf("Records: %s sent, %s acked, %s failed, %s unknown", Number(c.Sent), Number(c.Acked), Number(c.Failed), Number(c.Unknown))
	if c.Aborted > 0 {
		counts += " (" + Number(c.Aborted) + " aborted)"
	}
	if c.InLog == 0 && !r.Findings["lost"].Judged {
		counts += "; none read back from the log"
	} else if counts += "; " + Number(c.InLog) + " in the log"; c.Replayed > 0 {
		counts += " (" + Number(c.Replayed) + " replays)"
	}
	name, consumer := cmp.Or(r.Name, "defaults"), ""
	if r.Shard != nil {
		name += fmt.Sprintf(", shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	if r.Consumer != "" {
		consumer = " Consumer: your own command (" + r.Consumer + ")."
	}
	return []string{
		fmt.Sprintf("Scenario: %s, seed %d, on %s.", name, r.Seed, r.Where()),
		fmt.Sprintf("Producer: %s, %s, acks=%s; key %s.", r.Producer.Ran, idempotence, r.Settings["producer.acks"], r.Settings["workload.key"]) + consumer,
		counts + "; " + Number(c.Applied) + " applied.",
	}
}

func (e Expectation) mark() string {
	return map[Verdict]string{Pass: "ok", Fail: "BROKEN", Inconclusive: "not judged"}[e.Verdict]
}

func (r *Result) findingsBlock() Block {
	table := newTable("Finding", ">Count", ">Entities", "Expected", "Result", "Cause")
	var none, unjudged []string
	for _, f := range r.AllFindings() {
		switch e := r.Expectation(f.Name); {
		case f.Count > 0 || e.Verdict == Fail:
			table.add(f.Name, Number(f.Count), Number(f.Entities), e.Expected, e.mark(), f.causesText())
		case f.Judged:
			none = append(none, f.Name)
		default:
			unjudged = append(unjudged, f.Name)
		}
	}
	b := Block{Title: "Findings", Table: table}
	if none != nil {
		b.Text = append(b.Text, "None of: "+strings.Join(none, ", ")+".")
	}
	if unjudged != nil {
		b.Text = append(b.Text, "None seen, but the run cannot rule out: "+strings.Join(unjudged, ", ")+".")
	}
	return b
}

func (r *Result) thresholdsBlock() Block {
	table := newTable("Metric", ">Measured", "Expected", "Result")
	for _, e := range r.Expectations {
		if _, finding := r.Findings[e.Metric]; !finding && !strings.HasPrefix(e.Metric, "ledger.") {
			table.add(e.Metric, e.Shown, e.Expected, e.mark())
		}
	}
	return Block{Title: "Thresholds", Table: table}
}

func (r *Result) throughputBlock() Block {
	t, requested := r.Throughput, "max"
	if t.Requested > 0 {
		requested = figure(t.Requested)
	}
	table := newTable(">Requested", ">Produced", ">Applied", ">Produced MiB")
	table.add(requested, figure(t.Produced), figure(t.Applied), figure(t.MiB))
	b := Block{Title: "Throughput, a second", Table: table, Charts: []Chart{r.throughputChart()}}
	if t.LimitedBy != "" {
		b.Text = []string{t.Limit()}
	}
	return b
}

func (r *Result) latencyBlock() Block {
	table := newTable("Until", ">Records", ">p50", ">p95", ">p99", ">p99.9", ">max")
	row := func(name string, l measure.Latency) {
		if l.Records > 0 {
			table.add(name, Number(l.Records), figure(l.P50), figure(l.P95), figure(l.P99), figure(l.P999), figure(l.Max))
		}
	}
	row("acknowledged", r.Latency.Ack)
	row("applied (end to end)", r.Latency.EndToEnd)
	row("handled, after a replay", r.Latency.Replayed)
	return Block{Title: "Latency in ms, from the due time, after the warm-up", Table: table, Charts: []Chart{r.latencyChart()}}
}

// capped fills a table with the first rows, and says how many were left out.
func capped[T any](b Block, items []T, row func(T) []string) Block {
	for _, item := range items[:min(len(items), maxRows)] {
		b.Table.add(row(item)...)
	}
	if len(items) > maxRows {
		b.Text = append(b.Text, fmt.Sprintf("%s more are in the JSON result.", Number(len(items)-maxRows)))
	}
	return b
}

func (r *Result) faultsBlock() Block {
	b := Block{Title: "Faults", Table: newTable("Fault", "Target", ">At", ">For", ">Recovery", "Took effect")}
	if slices.ContainsFunc(r.Faults, func(f measure.Fault) bool { return f.Synthetic }) {
		b.Text = []string{"A synthetic fault is faked by the harness on the client's connections."}
	}
	return capped(b, r.Faults, func(f measure.Fault) []string {
		name, recovery, effect := f.Do, "-", "NO: "
		if f.Synthetic {
			name += " (synthetic)"
		}
		if f.Recovered {
			recovery = seconds(f.Recovery)
		}
		if f.TookEffect {
			effect = "yes: "
		}
		return []string{name, f.Target, seconds(f.At), seconds(f.Until - f.At), recovery, effect + f.Evidence}
	})
}

func (r *Result) lagBlock() Block {
	l := r.Lag
	if l.Samples == 0 {
		return Block{}
	}
	b := Block{Title: "Lag, as log end minus committed", Table: newTable(">Peak", ">Peak age", ">At load end", ">Final", "Trend", "Cause")}
	b.Charts = []Chart{r.lagChart(), r.heatChart()}
	trend := l.Trend
	if trend != "flat" {
		trend += " by " + figure(max(l.Slope, -l.Slope)) + "/s"
	}
	b.Table.add(Number(l.Peak), seconds(l.PeakSeconds), Number(l.AtLoadEnd), Number(l.Final), trend, strings.Join(l.Causes, ", "))
	for _, d := range l.Diagnoses {
		b.Items = append(b.Items, strings.TrimSpace(d.Cause+": "+d.Evidence+" "+d.Advice))
	}
	b.Text = []string{"Would more consumers help? " + l.MoreConsumers.Why}
	if l.BrokersHealthy && l.Causes[0] != measure.Healthy {
		b.Text = append(b.Text, "The brokers were healthy: every partition kept answering sends.")
	}
	if l.Missing > 0 {
		b.Text = append(b.Text, fmt.Sprintf("%d of %d samples could not read every offset; the peak is at least as shown.", l.Missing, l.Samples))
	}
	return b
}

func (r *Result) shardsBlock() Block {
	b := Block{Title: "Shards", Table: newTable(">Shard", "Saved in", "Verdict", ">Sent", ">Produced/s", ">p99 ms", ">Peak lag")}
	return capped(b, r.Shards, func(s Shard) []string {
		return []string{fmt.Sprint(s.Index), s.Dir, string(s.Verdict), Number(s.Sent), figure(s.Produced), figure(s.P99), Number(s.PeakLag)}
	})
}

func (r *Result) partitionsBlock() Block {
	if r.Shards != nil {
		return r.shardsBlock()
	}
	b := Block{Title: "Partitions", Table: newTable(">Partition", ">Records", ">Share", "Owner", ">Peak lag", ">Final lag")}
	b.Charts = []Chart{r.skewChart()}
	partitions := r.Partitions
	if len(partitions) > maxRows {
		b.Title = "Partitions, the busiest first"
		partitions = slices.SortedStableFunc(slices.Values(partitions), func(a, b measure.Partition) int { return cmp.Compare(b.Records, a.Records) })
	}
	if len(r.HotKeys) > 0 {
		k := r.HotKeys[0]
		b.Text = []string{fmt.Sprintf("The busiest key, %s, is %s of the log, in partition %d.", k.Key, percent(k.Share), k.Partition)}
	}
	return capped(b, partitions, func(p measure.Partition) []string {
		return []string{fmt.Sprint(p.Partition), Number(p.Records), percent(p.Share), p.Owner, Number(p.PeakLag), Number(p.FinalLag)}
	})
}

func (r *Result) membersBlock() Block {
	b := Block{Title: "Consumers, during the load", Table: newTable("Consumer", "Partitions", ">Records", ">Busy", ">Failures")}
	return capped(b, r.Members, func(m measure.Member) []string {
		return []string{m.Name, spans(m.Partitions), Number(m.Records), percent(m.Busy), Number(m.Failures)}
	})
}

func (r *Result) rebalancesBlock() Block {
	b := Block{Title: "Rebalances", Table: newTable(">At", ">Stopped for", "Partitions")}
	return capped(b, r.Rebalances, func(e measure.Rebalance) []string {
		return []string{seconds(e.At), fmt.Sprintf("%.2f s", e.Stopped), spans(e.Partitions)}
	})
}

func (r *Result) brokersBlock() Block {
	b := Block{Title: "Brokers, during the load", Table: newTable(">Broker", ">CPU cores", ">Disk MiB/s", ">Network MiB/s")}
	return capped(b, r.Brokers, func(u measure.Broker) []string {
		return []string{fmt.Sprint(u.ID), fmt.Sprintf("%.2f", u.CPU), figure(u.Disk), figure(u.Network)}
	})
}
