package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/orderbench/orderbench/internal/history"
)

// offline measures a saved run of 20 million records, and the commands that read it.
func (b *bencher) offline() error {
	const records = 20_000_000
	saved, shuffled := filepath.Join(b.dir, "saved"), filepath.Join(b.dir, "shuffled")
	if _, err := b.whole(records, "--out", saved)(); err != nil {
		return err
	}
	files, err := os.ReadDir(filepath.Join(saved, "history"))
	size := 0.0
	for _, f := range files {
		if info, err := f.Info(); err == nil {
			size += float64(info.Size())
		}
	}
	if err = errors.Join(err, shuffle(saved, shuffled)); err != nil {
		return err
	}
	b.compare("History on disk, for each record", "B", size/records, 16, 1)

	command := func(code int, args ...string) func() (cost, error) {
		return func() (cost, error) {
			c, _, err := timed(b.ctx, code, program, args...)
			return c, err
		}
	}
	costs, err := inTurn(2*b.seeds+1, command(0, "check", saved), command(1, "check", shuffled), command(0, "report", saved), command(0, "explain", saved))
	if err != nil {
		return err
	}
	check := costs[0].wall.Seconds()
	b.compare("`check`, against 10 million records a second", "s", check, records/10e6, 1)
	b.compare("`check` of a wholly shuffled history", "s", costs[1].wall.Seconds(), check, 5)
	const noise = 1.1 // they do the same work
	b.compare("`report`, against `check`", "s", costs[2].wall.Seconds(), check, noise)
	b.compare("`explain`, against `check`", "s", costs[3].wall.Seconds(), check, noise)
	return nil
}

// shuffle copies a run with the records of each partition, in its log and its deliveries, in random order.
func shuffle(from, to string) error {
	saved, err := history.Open(from)
	if err = errors.Join(err, os.Mkdir(to, 0o755)); err != nil {
		return err
	}
	recorder, err := history.Create(to, saved.Header)
	if err != nil {
		return err
	}
	partitions := map[int32][]history.Record{}
	err = errors.Join(saved.Each(history.Sends, recorder.Sends.Write), saved.Each(history.Log, func(b *history.Batch) {
		partitions[b.Partition] = append(partitions[b.Partition], b.Records...)
	}))
	for p, all := range partitions {
		rand.New(rand.NewPCG(1, uint64(p))).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	}
	for stream, writer := range map[history.Stream]*history.Writer{history.Log: &recorder.Log, history.Deliveries: &recorder.Deliveries} {
		err = errors.Join(err, saved.Each(stream, func(b *history.Batch) {
			writer.Write(&history.Batch{Head: b.Head, Records: partitions[b.Partition][b.Offset:][:len(b.Records)]})
		}))
	}
	for _, lease := range saved.Leases {
		recorder.Event(history.Event{Lease: &lease})
	}
	recorder.Event(history.Event{Load: &saved.Load})
	recorder.Event(history.Event{Ending: &saved.Ending})
	return errors.Join(err, recorder.Close())
}
