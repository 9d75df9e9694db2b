package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/orderbench/orderbench/internal/litter"
)

// outDir is where results go: the user's --out, or a temporary directory.
type outDir struct {
	path      string
	temporary bool
	made      bool // it did not exist before
}

// refuseUsed fails if writing to path could overwrite anything.
func refuseUsed(path string) error {
	entries, err := os.ReadDir(path)
	switch _, statErr := os.Lstat(path); {
	case path == "" || errors.Is(statErr, fs.ErrNotExist):
		return nil
	case err != nil:
		return badInput(fmt.Errorf("--out: %w; name a new directory", err))
	case len(entries) > 0:
		return badInput(fmt.Errorf("--out %s exists and is not empty, and is never overwritten; name a new directory", path))
	}
	return nil
}

func makeOutDir(path string) (*outDir, error) {
	if path == "" {
		path, err := os.MkdirTemp("", "orderbench-")
		if err == nil {
			_ = litter.Note(litter.Item{Dir: path}) // without it, the system clears it in time
		}
		return &outDir{path: path, temporary: true}, err
	}
	_, err := os.Stat(path)
	d := &outDir{path: path, made: err != nil}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, badInput(fmt.Errorf("--out: %w", err))
	}
	return d, nil
}

// close removes a temporary directory, or one that was made and never used.
func (d *outDir) close() {
	if d.temporary {
		_ = os.RemoveAll(d.path) // the system clears it in time
		litter.Forget(filepath.Base(d.path))
	} else if d.made {
		_ = os.Remove(filepath.Clean(d.path)) // fails, as it should, unless it is empty
	}
}
