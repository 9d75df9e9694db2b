package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/cluster"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/scenario"
)

func explainCommand() *cobra.Command {
	var entity string
	cmd := &cobra.Command{
		Use:   "explain DIR",
		Short: "Show the shortest history behind each finding, its cause and its fix",
		Example: `  orderbench explain runs/tonight
  orderbench explain runs/tonight --entity account-42`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: directories,
		RunE: func(cmd *cobra.Command, args []string) error {
			saved, err := history.Open(args[0])
			if err != nil {
				return badInput(err)
			}
			focus, about := int64(check.AllEntities), "this run"
			if cmd.Flags().Changed("entity") {
				focus, err = strconv.ParseInt(strings.TrimPrefix(strings.ToLower(entity), "account-"), 10, 64)
				if err != nil || focus < 0 || focus >= int64(saved.Entities) {
					return badInput(fmt.Errorf("--entity %q: this run has account-0 to account-%d", entity, saved.Entities-1))
				}
				about = fmt.Sprint("account-", focus)
			}

			file := filepath.Join(args[0], scenario.FileName)
			if strings.HasPrefix(file, "-") {
				file = "./" + file
			}
			rerun := []string{"orderbench", "run", file, "--image", saved.Cluster.Image}
			if saved.Cluster.Kind != cluster.Containers {
				rerun[3], rerun[4] = "--cluster", saved.Cluster.Kind
			}
			if saved.Cluster.Kind == cluster.External {
				rerun = append(rerun, "--brokers", saved.Cluster.Bootstrap)
			}
			if shard := saved.Shard; shard != nil {
				rerun = append(rerun, "--shard", fmt.Sprintf("%d/%d", shard.Index, shard.Count))
			}
			explanation := judge.Judge(&saved.Run, saved, focus).Explanation(about, shellquote.Join(rerun...))
			return explanation.WriteText(cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().StringVar(&entity, "entity", "", "take the examples from this entity, as in account-42 or 42")
	return cmd
}
