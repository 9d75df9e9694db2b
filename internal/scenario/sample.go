package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/orderbench/orderbench/internal/history"
	"github.com/orderbench/orderbench/workloads"
	"github.com/orderbench/orderbench/workloads/keys"
)

// KeySample is a file of real keys whose distribution the load replays.
type KeySample struct {
	File, Column, Form string
	Show               bool // the busiest keys may appear in the saved run and its reports

	Keys    [][]byte // by entity, the busiest first
	weights []float64
}

// Weights is each entity's relative traffic, or nil if they all have the same.
func (w *Workload) Weights() func(entity int) float64 {
	if w.Sample.Keys != nil {
		return func(entity int) float64 { return w.Sample.weights[entity] }
	}
	return w.Skew.Weights(w.Entities)
}

// KeySize is the length of the longest key.
func (w *Workload) KeySize() int {
	size := workloads.MaxKeySize
	for _, key := range w.Sample.Keys {
		size = max(size, len(key))
	}
	return size
}

// loadSample reads workload.keys.file, and makes each of its keys an entity.
func (l *loader) loadSample() {
	const path = "workload.keys.file"
	w, s := &l.Workload, &l.Workload.Sample
	if s.File == "" {
		if l.isSet("workload.keys.column") || l.isSet("workload.keys.input") {
			l.refuse("workload.keys.column workload.keys.input", "needs %s", path)
		}
		return
	}
	for _, other := range []string{"workload.entities", "workload.skew"} {
		if a, set := l.set[other]; set && (a.Line == 0 || l.set[path].Line > 0) { // a flag replaces a file's
			l.refuse(other, "cannot go with a sample of keys, which gives the entities and their skew")
		}
	}
	if w.Key != workloads.KeyEntity {
		l.refuse("workload.key", "a sample of keys needs key: entity")
	}
	if from := l.set[path]; from.Line > 0 && !filepath.IsAbs(s.File) {
		s.File = filepath.Join(filepath.Dir(from.Source), s.File)
	}
	tally, notes, err := s.read()
	if err != nil {
		l.refuse(path, "%v", err)
		return
	}

	left := tally.Nulls
	for _, id := range tally.Busiest(max(tally.Distinct(), 1)) {
		if key := tally.Key(id); len(key) == 0 {
			left += tally.Count(id)
		} else {
			s.Keys, s.weights = append(s.Keys, key), append(s.weights, float64(tally.Count(id)))
		}
	}
	if len(s.Keys) == 0 || len(s.Keys) > history.MaxEntities {
		l.refuse(path, "it has %d different keys, and a run takes 1 to %d", len(s.Keys), history.MaxEntities)
		return
	}
	if w.Command != nil && slices.ContainsFunc(s.Keys, func(key []byte) bool { return keys.Printable(key) != string(key) }) {
		l.refuse(path, "workload.command takes its keys as plain text, and some of these are not")
	}
	w.Entities, l.Notes = len(s.Keys), append(l.Notes, notes...)
	if left > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("%d of the sample's %d records have no key or an empty one, and so no entity; they are not replayed", left, tally.Records))
	}
}

func (s *KeySample) read() (*keys.Tally, []string, error) {
	file, err := os.Open(s.File)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	o := keys.Options{Name: s.File, Form: s.Form}
	if s.Column != "" {
		o.Columns = []string{s.Column}
	}
	sample, err := keys.Read(file, o)
	if err != nil {
		return nil, nil, err
	}
	s.File, err = filepath.Abs(s.File) // so that the saved scenario finds it from anywhere
	return sample.Columns[0], sample.Notes, err
}
