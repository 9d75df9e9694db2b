package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/client"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/reports"
	"github.com/orderbench/orderbench/workloads/keys"
)

func keysCommand() *cobra.Command {
	var o keys.Options
	var q keys.Question
	var partitioners []string
	var format string
	cmd := &cobra.Command{
		Use:   "keys FILE|-",
		Short: "Show what a sample of real keys does to partitions, with no cluster",
		Example: `  kcat -C -b localhost -t orders -e -f '%k\n' | orderbench keys - --partitions 12,24 --handler 5ms
  orderbench keys orders.csv --column account_id,merchant_id --entity account_id
  orderbench keys events.jsonl --column customer.id --partitioner java,librdkafka --format json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := ask(&q, partitioners); err != nil {
				return badInput(err)
			}
			in := cmd.InOrStdin()
			if o.Name = "standard input"; args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return badInput(err)
				}
				defer file.Close()
				in, o.Name = file, args[0]
			}
			sample, err := keys.Read(in, o)
			if err != nil {
				return badInput(err)
			}
			result := reports.NewKeys(sample.Form, sample.Analyse(q))
			return writeBrief(cmd, format, result.WriteJSON, result.Document())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntSliceVar(&q.Partitions, "partitions", []int{12}, "partition counts to try")
	flags.StringSliceVar(&partitioners, "partitioner", []string{"java"}, "clients to try: java, librdkafka, sarama")
	flags.DurationVar(&q.Handler, "handler", 0, "time to handle one record, for the throughput ceiling")
	flags.StringSliceVar(&o.Columns, "column", nil, "candidate keys: columns of a table, or fields of JSON lines")
	flags.StringVar(&o.Entity, "entity", "", "the column whose order matters; shows which candidates split it")
	flags.BoolVar(&o.NoHeader, "no-header", false, "the table has no header, and columns go by number")
	choiceFlag(cmd, &o.Form, "input", keys.Auto, "the form of the file", keys.Auto, keys.Lines, keys.Counts, keys.CSV, keys.JSONL)
	briefFormatFlag(cmd, &format)
	complete(cmd, "partitioner", "java", "librdkafka", "sarama")
	return cmd
}

// ask checks the question's figures, and fills in its clients.
func ask(q *keys.Question, names []string) (err error) {
	known := []props.Hash{props.Murmur2, props.CRC32, props.FNV1a}
	partitioner := func(h props.Hash) keys.Partitioner {
		return keys.Partitioner{Name: string(h), Place: client.Hasher(h), SpreadsEmpty: h == props.CRC32}
	}
	for _, name := range names {
		if h := props.Hash(strings.ToLower(strings.TrimSpace(name))); slices.Contains(known, h) {
			q.Partitioners = append(q.Partitioners, partitioner(h))
		} else {
			err = errors.Join(err, fmt.Errorf("--partitioner %q: use java, librdkafka or sarama", name))
		}
	}
	if len(names) == 0 {
		err = errors.New("--partitioner: name java, librdkafka or sarama")
	}
	if n := q.Partitions; len(n) == 0 || len(n) > 100 || slices.Min(n) < 1 || slices.Max(n) > history.MaxPartitions {
		err = errors.Join(err, fmt.Errorf("--partitions: give up to 100 counts, each from 1 to %d", history.MaxPartitions))
	}
	if q.Handler < 0 {
		err = errors.Join(err, errors.New("--handler: a time cannot be negative"))
	}
	for _, h := range known {
		if err == nil && string(h) != q.Partitioners[0].Name {
			q.Others = append(q.Others, partitioner(h))
		}
	}
	return err
}
