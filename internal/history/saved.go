package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Saved is a history on disk.
type Saved struct {
	Run
	dir string
}

// Open reads the events of the run saved in dir. It fails only if there is no run there that this
// release can read; damage is reported in Run.Damage and by Each, after all that is intact.
func Open(dir string) (*Saved, error) {
	s := &Saved{dir: filepath.Join(dir, subdir), Run: Run{Leases: map[uint32]Lease{}}}
	if info, err := os.Stat(s.dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s holds no saved run: give the directory of an earlier run --out", dir)
	}
	ended := false
	s.Damage = readFrames(filepath.Join(s.dir, eventsFile), nil, func(payload []byte) error {
		var e Event
		if err := json.Unmarshal(payload, &e); err != nil {
			return err
		}
		if h := e.Header; h != nil && (uint(h.Entities) > MaxEntities || uint(h.Partitions) > MaxPartitions ||
			(h.Shard != nil && (uint(h.Shard.Count) > MaxShards || uint(h.Shard.Index) >= uint(h.Shard.Count)))) {
			return errors.New("its header is beyond the limits of a run")
		}
		s.add(e)
		ended = e.Ending != nil
		return nil
	})
	if errors.Is(s.Damage, ErrNewerFormat) {
		return nil, fmt.Errorf("%s: %w", dir, s.Damage)
	}
	if s.Damage == nil && !ended {
		s.Damage = errors.New("the run did not reach its end")
	}
	return s, nil
}

// Each implements Source.
func (s *Saved) Each(stream Stream, fn func(*Batch)) error {
	var b Batch
	return readFrames(filepath.Join(s.dir, string(stream)), &s.Header.Run, func(payload []byte) error {
		return decodeFrame(payload, &b, fn)
	})
}
