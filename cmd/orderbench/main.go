// Command orderbench load-tests Apache Kafka, breaks it, and checks that each entity's events still
// apply in order.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // public authorities, for an image that has none
)

// version is set by the Makefile.
var version string

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70) // most of the heap is buffers and tables that hold no garbage
	}
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "orderbench",
		Short: "Load-test Kafka, break it, and check that each entity's events stay in order",
		Long: `orderbench starts Apache Kafka in containers, sends it seeded load, breaks brokers and consumers,
and says whether each entity's events still applied in order, and how far lag climbed.

Exit codes: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 the environment or the harness failed.`,
		Example: `  orderbench demo
  orderbench run --fault kill-broker@10s --fault crash-consumer@20s
  orderbench run unkeyed --out runs/unkeyed; orderbench explain runs/unkeyed`,
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(demoCommand(), runCommand(), scenariosCommand(), checkCommand(), reportCommand(), explainCommand(),
		compareCommand(), suiteCommand(), capacityCommand(), keysCommand(), configCommand(), mergeCommand(), doctorCommand(), cleanCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)

	// An error from before a command's own code ran is cobra's, about the command line.
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !parsed {
		err = badInput(fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath()))
	}
	if _, silent := errors.AsType[verdictError](err); !silent {
		fmt.Fprintln(stderr, "orderbench:", err)
	}
	return exitCode(err)
}

func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(orderbench completion bash)"
		for _, shell := range completion.Commands() {
			shell.Example = "  orderbench completion " + shell.Name() + " > orderbench." + shell.Name()
		}
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}
