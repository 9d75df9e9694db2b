package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/litter"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/internal/secure"
	"github.com/orderbench/orderbench/testcontainers"
)

type cleaner struct {
	where
	in           scenario.Input
	dryRun, kept bool

	out   io.Writer
	found int
}

func cleanCommand() *cobra.Command {
	var c cleaner
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove the containers, networks, topics and files of runs that were killed",
		Long: `Remove the containers, volumes, networks and temporary files of runs that were killed. Live runs, and
those of other machines, are left alone. Topics on an external cluster are deleted only if it is named.`,
		Example: `  orderbench clean --dry-run
  orderbench clean --kept
  orderbench clean --cluster external --brokers kafka-1:9093 --config staging.properties`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			seeds, err := c.seeds()
			if err != nil {
				return err
			}
			s, err := scenario.Load(c.on(c.in))
			if err != nil {
				return err
			}
			c.out = cmd.OutOrStdout()
			if err = s.RedactError(c.clean(cmd.Context(), seeds, s.Access)); err == nil && c.found == 0 {
				fmt.Fprintln(c.out, "Nothing is left over.")
			}
			return err
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only say what would be removed")
	cmd.Flags().BoolVar(&c.kept, "kept", false, "also remove clusters that were kept with --keep")
	choiceFlag(cmd, &c.kind, "cluster", cluster.Containers, "where the runs took place", cluster.Containers, cluster.Embedded, cluster.External)
	cmd.Flags().StringVar(&c.brokers, "brokers", "", "with --cluster external, the addresses that the runs were given")
	configFlags(cmd, &c.in)
	return cmd
}

func (c *cleaner) remove(what string, remove func() error) (err error) {
	if c.found++; c.dryRun {
		fmt.Fprintln(c.out, "would remove", what)
	} else if err = remove(); err == nil {
		fmt.Fprintln(c.out, "removed", what)
	}
	return err
}

func (c *cleaner) clean(ctx context.Context, seeds []string, access secure.Access) (err error) {
	var kept []string
	if c.kind == cluster.Containers {
		kept, err = c.clusters(ctx)
	}
	for _, item := range litter.Left() {
		at := strings.Split(item.Brokers, ",")
		named := func(addresses []string) bool {
			return slices.ContainsFunc(at, func(address string) bool { return slices.Contains(addresses, address) })
		}
		what, remove := "topic "+item.Topic, func() error { return deleteTopic(ctx, at, access, item.Topic) }
		switch {
		case item.Dir != "":
			what, remove = item.Dir, func() error { return os.RemoveAll(item.Dir) }
		case named(seeds):
			at = seeds
		case item.External:
			c.found++
			fmt.Fprintf(c.out, "%s is on an external cluster; add --cluster external --brokers %s, and its --config\n", what, item.Brokers)
			continue
		case !named(kept): // it went with its cluster, or that is in use
			continue
		}
		err = errors.Join(err, c.remove(what, func() error {
			err := remove()
			if err == nil {
				litter.Forget(item.Name())
			}
			return err
		}))
	}
	return err
}

// clusters removes those of dead runs, and gives the addresses of the kept ones that it leaves up.
func (c *cleaner) clusters(ctx context.Context) (kept []string, err error) {
	engine, err := testcontainers.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	leftovers, err := engine.Leftovers(ctx)
	for _, l := range leftovers {
		if l.Kept && !c.kept {
			c.found++
			kept = append(kept, l.Brokers...)
			fmt.Fprintf(c.out, "%s was kept on purpose; --kept removes it\n", l.Name)
			continue
		}
		err = errors.Join(err, c.remove(l.Name, func() error {
			for _, item := range litter.Left() {
				if first, _, _ := strings.Cut(item.Brokers, ","); !item.External && slices.Contains(l.Brokers, first) {
					litter.Forget(item.Name())
				}
			}
			return engine.Remove(ctx, l.Name)
		}))
	}
	return kept, err
}

func deleteTopic(ctx context.Context, seeds []string, access secure.Access, topic string) error {
	admin, err := cluster.Reach(ctx, seeds, access)
	if err != nil {
		return fmt.Errorf("topic %s: %w", topic, err)
	}
	defer admin.Close()
	admin.Topic = topic
	return admin.Delete(ctx, topic)
}
