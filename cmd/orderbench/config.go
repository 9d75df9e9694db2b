package main

import (
	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/config"
	"github.com/orderbench/orderbench/internal/props"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

func configCommand() *cobra.Command {
	var o config.Options
	var client, format string
	cmd := &cobra.Command{
		Use:   "config FILE...",
		Short: "Show a client configuration's effective values and risks, with no cluster",
		Long: `Read Java .properties, librdkafka and kcat files, or Spring Boot's application.yml or .properties.
It exits 0 whatever the risks, and 2 if the client would refuse a value.`,
		Example: `  orderbench config producer.properties consumer.properties
  orderbench config src/main/resources/application.yml --profile prod
  orderbench config kcat.conf --client librdkafka --format json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Files, o.Client = args, props.Client(client)
			imported := config.Read(o)
			if len(imported.Problems) > 0 {
				return scenario.FromConfig(imported.Problems)
			}
			review := reports.Config{Review: imported.Review(), Files: args, Profiles: o.Profiles}
			if err := writeBrief(cmd, format, review.WriteJSON, review.Document()); err != nil || len(review.Problems) == 0 {
				return err
			}
			return scenario.FromConfig(review.Problems)
		},
	}
	choiceFlag(cmd, &client, "client", "", "whose rules, in place of the file's own dialect", string(props.Java), string(props.Librdkafka), string(props.FranzGo))
	profileFlag(cmd, &o.Profiles)
	briefFormatFlag(cmd, &format)
	return cmd
}
