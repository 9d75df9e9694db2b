package trial

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/orderbench/orderbench/internal/check"
	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/internal/judge"
	"github.com/orderbench/orderbench/internal/scenario"
	"github.com/orderbench/orderbench/reports"
)

// Merge judges saved shards afresh, and makes one result of them.
func Merge(dirs []string) (*reports.Result, error) {
	var parts []judge.Part
	var unread []string
	for _, given := range dirs {
		for _, dir := range runsIn(given) {
			if saved, err := history.Open(dir); errors.Is(err, history.ErrNewerFormat) {
				return nil, err
			} else if err != nil {
				unread = append(unread, dir+" holds no saved run")
			} else {
				parts = append(parts, judge.Part{Dir: dir, Run: &saved.Run, Result: judge.Judge(&saved.Run, saved, check.AllEntities)})
			}
		}
	}
	if !slices.ContainsFunc(parts, func(p judge.Part) bool { return p.Run.Shard != nil }) {
		return nil, errors.New("none of these is a shard: give the --out directories of run --shard I/N")
	}
	return judge.Merge(parts, unread), nil
}

// runsIn is the saved runs directly within a directory or, if there are none, the directory itself.
func runsIn(dir string) (runs []string) {
	entries, _ := os.ReadDir(dir) // opening it says what is wrong
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(dir, e.Name(), scenario.FileName)); err == nil {
			runs = append(runs, filepath.Join(dir, e.Name()))
		}
	}
	if runs == nil {
		return []string{dir}
	}
	return runs
}
