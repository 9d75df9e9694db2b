package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var w where
	var format string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the container engine, image, memory, disk and leftovers",
		Long:  "Check what a run on real Kafka needs, with a remedy for each fault. It exits 4 if a run could not start.",
		Example: `  orderbench doctor
  orderbench doctor --image apache/kafka:4.4.0 --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result := doctor.Examine(cmd.Context(), w.chosenImage())
			if err := writeBrief(cmd, format, result.WriteJSON, result.Document()); err != nil || result.Ready() {
				return err
			}
			return errors.New("this machine is not ready for real Kafka")
		},
	}
	cmd.Flags().StringVar(&w.image, "image", "", "the broker image to look for")
	briefFormatFlag(cmd, &format)
	return cmd
}
