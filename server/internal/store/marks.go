package store

import (
	"github.com/go-json-experiment/json"
	bolt "go.etcd.io/bbolt"
)

var marksBucket = []byte("marks")

// A Mark says that a world ran on to a tick, with no command after the one of that serial number. The marks of all
// running worlds are written together, since a disk has only so many syncs a second to give.
type Mark struct {
	Serial uint64 `json:"serial"`
	Tick   uint64 `json:"tick"`
}

// PutMarks replaces the marks, which are by world.
func (s *Store) PutMarks(marks map[string]Mark) error {
	text, err := json.Marshal(marks)
	if err != nil {
		return err
	}
	return s.marks.Update(func(tx *bolt.Tx) error { return put(tx, marksBucket, text) })
}

// Marks returns the last marks that were put.
func (s *Store) Marks() (marks map[string]Mark, err error) {
	err = s.marks.View(func(tx *bolt.Tx) error {
		if text := get(tx, marksBucket); text != nil {
			return json.Unmarshal(text, &marks)
		}
		return nil
	})
	return marks, err
}
