package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/scenario"
)

// where is the flags that choose a cluster.
type where struct {
	kind, image, brokers string
	fresh                bool
}

func (w *where) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &w.kind, "cluster", cluster.Containers, "where Kafka runs", cluster.Containers, cluster.Embedded, cluster.External)
	cmd.Flags().StringVar(&w.brokers, "brokers", "", "with --cluster external, its addresses, as in kafka-1:9093,kafka-2:9093")
	w.addImageFlags(cmd)
	cmd.Flags().String("metrics", "", "serve Prometheus metrics at this address while it runs, as in :9464 (loopback) or 0.0.0.0:9464")
}

func (w *where) addImageFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.image, "image", "", "broker image (default $ORDERBENCH_IMAGE, else the official image or what make image builds)")
	cmd.Flags().BoolVar(&w.fresh, "fresh", false, "start a new cluster, even if a kept one would do")
}

// on is a scenario's input, told which kind of cluster it is for, and its source if it has one.
func (w where) on(in scenario.Input, source ...string) scenario.Input {
	in.Source = cmp.Or(source...)
	in.Embedded, in.External = w.kind == cluster.Embedded, w.kind == cluster.External
	return in
}

// seeds are the addresses of an external cluster. They come from --brokers and never from a file.
func (w where) seeds() ([]string, error) {
	switch external := w.kind == cluster.External; {
	case !external && w.brokers != "":
		return nil, badInput(errors.New("--brokers is used only with --cluster external"))
	case !external:
		return nil, nil
	case w.brokers == "":
		return nil, badInput(errors.New("--cluster external needs --brokers; the addresses in a configuration file are never used"))
	}
	seeds, err := cluster.ParseBrokers(w.brokers)
	if err != nil {
		return nil, badInput(fmt.Errorf("--brokers: %w", err))
	}
	return seeds, nil
}

func (w where) chosenImage() string { return cmp.Or(w.image, os.Getenv("ORDERBENCH_IMAGE")) }

func (w where) provider(cmd *cobra.Command, p *progress) (*cluster.Provider, error) {
	if w.kind != cluster.Containers && w.image != "" {
		return nil, badInput(fmt.Errorf("--image names a container image, and --cluster %s uses none", w.kind))
	}
	if seeds, err := w.seeds(); err != nil || seeds != nil {
		return cluster.NewExternal(seeds), err
	}
	provider, err := cluster.NewProvider(cmd.Context(), w.kind, w.chosenImage(), p.Event)
	if err != nil {
		return nil, orInterrupted(cmd.Context(), err)
	}
	provider.Reuse = !w.fresh
	return provider, nil
}
