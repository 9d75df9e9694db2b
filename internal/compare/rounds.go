package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/orderbench/orderbench/internal/run"
	"github.com/orderbench/orderbench/internal/trial"
	"github.com/orderbench/orderbench/reports"
)

// planFile is where a saved comparison has its arms and rules.
const planFile = "plan.json"

type savedPlan struct {
	Format int      `json:"format"`
	Arms   []string `json:"arms"`
	Rules
}

func runDir(dir string, arm, round int) string {
	return filepath.Join(dir, fmt.Sprintf("arm-%d", arm+1), fmt.Sprintf("round-%02d", round+1))
}

// DefaultRounds leaves the test some room: it can reject even if a close round goes the other way.
const DefaultRounds = 10

// Rounds runs every arm once in each round, in an order drawn afresh for the round, so that drift in
// the machine falls on all arms alike. It returns what it has if it is interrupted or fails.
func Rounds(ctx context.Context, names []string, rounds int, order *rand.Rand, once func(arm, round int) (*reports.Result, error)) ([]Runs, error) {
	runs := make([]Runs, len(names))
	for i, name := range names {
		runs[i].Name = name
	}
	for round := range rounds {
		for _, arm := range order.Perm(len(names)) {
			if ctx.Err() != nil {
				return runs, nil //nolint:nilerr // the judgement says that rounds are missing
			}
			result, err := once(arm, round)
			if result != nil {
				runs[arm].Results = append(runs[arm].Results, result)
			}
			if err != nil && !errors.Is(err, run.ErrInterrupted) {
				return runs, err
			}
		}
	}
	return runs, nil
}

// Run does the rounds of a comparison, and saves them in dir.
func Run(ctx context.Context, series *trial.Series, arms []Arm, rules Rules, order *rand.Rand, dir string) ([]Runs, error) {
	plan := savedPlan{Format: reports.Format, Rules: rules}
	for _, a := range arms {
		plan.Arms = append(plan.Arms, a.Name)
	}
	text, unready := json.MarshalIndent(plan, "", "  ")
	unready = errors.Join(unready, trial.Create(filepath.Join(dir, planFile), text))
	first := arms[0]
	shared := !slices.ContainsFunc(arms, func(a Arm) bool {
		return a.Provider != first.Provider || !a.Scenario.Cluster.Same(first.Scenario.Cluster)
	})
	if series.Provider = first.Provider; shared && unready == nil {
		unready = series.Warm(ctx, first.Scenario, dir)
	}

	return Rounds(ctx, plan.Arms, rules.Rounds, order, func(arm, round int) (*reports.Result, error) {
		if !shared && unready == nil { // every run then gets a cold cluster, and none an advantage
			unready, series.Provider = series.Close(), arms[arm].Provider
			series.Provider.Reuse = false
		}
		if unready != nil {
			return nil, unready
		}
		series.Observer.Event(fmt.Sprintf("round %d of %d: %s", round+1, rules.Rounds, arms[arm].Name))
		return series.Run(ctx, arms[arm].Scenario, runDir(dir, arm, round), nil)
	})
}

// Open reads saved runs as arms, one run to an arm, or one saved comparison with its rules.
func Open(dirs []string) (arms []Runs, rules Rules, err error) {
	text, err := os.ReadFile(filepath.Join(dirs[0], planFile))
	if err != nil || len(dirs) > 1 {
		for _, dir := range dirs {
			result, err := trial.Open(dir)
			if err != nil {
				return nil, rules, err
			}
			arms = append(arms, Runs{dir, []*reports.Result{result}})
		}
		if len(arms) < 2 || len(arms) > MaxArms {
			return nil, rules, fmt.Errorf("give 2 to %d saved runs, or one saved comparison", MaxArms)
		}
		return arms, Rules{Margin: DefaultMargin}, nil
	}

	var plan savedPlan
	if err := json.Unmarshal(text, &plan); err != nil || plan.Format > reports.Format || len(plan.Arms) < 2 {
		return nil, rules, fmt.Errorf("%s is damaged, or from a newer orderbench", filepath.Join(dirs[0], planFile))
	}
	for i, name := range plan.Arms {
		arm := Runs{Name: name}
		for round := range plan.Rounds {
			result, err := trial.Open(runDir(dirs[0], i, round))
			if err != nil {
				break // the judgement says that rounds are missing
			}
			arm.Results = append(arm.Results, result)
		}
		arms = append(arms, arm)
	}
	return arms, plan.Rules, nil
}
