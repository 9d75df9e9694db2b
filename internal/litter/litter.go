// Package litter keeps a note, in the user's cache directory, of each thing that a run would leave
// behind if it were killed and that carries no label of its own.
package litter

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/orderbench/orderbench/internal/owner"
)

// Item is a temporary directory, or a topic and the group of the same name.
type Item struct {
	Dir      string      `json:"dir,omitempty"`
	Topic    string      `json:"topic,omitempty"`
	Brokers  string      `json:"brokers,omitempty"`
	External bool        `json:"external,omitempty"` // the brokers are not a kept cluster of ours
	Owner    owner.Owner `json:"owner"`
}

// prefix begins the name of everything that a run makes.
const prefix = "orderbench-"

// Name is the topic, or the last part of the directory.
func (i Item) Name() string { return cmp.Or(i.Topic, filepath.Base(i.Dir)) }

func noteOf(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "orderbench", name+".json"), err
}

// Note records an item of this process's.
func Note(item Item) error {
	item.Owner = owner.Self()
	path, err := noteOf(item.Name())
	if err != nil {
		return err
	}
	text, err := json.Marshal(item)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
}

// Forget drops the note of an item that is gone.
func Forget(name string) {
	if path, err := noteOf(name); err == nil {
		_ = os.Remove(path) // there may be none
	}
}

// Left lists the items of processes that have died.
func Left() (items []Item) {
	path, _ := noteOf(prefix)
	notes, _ := os.ReadDir(filepath.Dir(path)) // it is made with the first note
	for _, note := range notes {
		var item Item
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(path), note.Name()))
		if json.Unmarshal(text, &item) == nil && strings.HasPrefix(item.Name(), prefix) && item.Owner.Dead() {
			items = append(items, item)
		}
	}
	return items
}
