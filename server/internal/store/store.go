// Package store keeps worlds on disk, each as a snapshot and a journal in a bbolt file of its own, so that a large or
// damaged one holds up no other. A call that returns without an error has been synced.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	worldSuffix   = ".world"
	partialSuffix = ".partial" // a world that is being created
)

// A Store is a directory of worlds, which one process at a time may have open.
type Store struct {
	dir   string
	marks *bolt.DB // bbolt's lock on it also keeps other processes out of the directory
}

func openDB(path string) (*bolt.DB, error) {
	return bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, NoStatistics: true})
}

// Open opens a directory, which it makes if need be.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	marks, err := openDB(filepath.Join(dir, "marks"))
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another server", dir)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir, err)
	}
	return &Store{dir, marks}, nil
}

// Close gives the directory up.
func (s *Store) Close() error { return s.marks.Close() }

// IDs lists the worlds, and removes what is left of any whose creation was cut short.
func (s *Store) IDs() (ids []string, err error) {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if id, found := strings.CutSuffix(entry.Name(), worldSuffix); found {
			ids = append(ids, id)
		} else if strings.HasSuffix(entry.Name(), worldSuffix+partialSuffix) {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	return ids, err
}

// Path returns the name of a world's file.
func (s *Store) Path(id string) string { return filepath.Join(s.dir, id+worldSuffix) }

// Create stores a new world. Its file gets its name only once it is whole.
func (s *Store) Create(id string, about About, origin []byte) (*File, error) {
	path := s.Path(id)
	file, err := s.create(path, about, origin)
	if err != nil {
		// Either may not exist.
		_ = os.Remove(path + partialSuffix)
		_ = os.Remove(path)
	}
	return file, err
}

func (s *Store) create(path string, about About, origin []byte) (*File, error) {
	db, err := openDB(path + partialSuffix)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(initialize(db, about, origin), db.Close()); err != nil {
		return nil, err
	}
	if err := os.Rename(path+partialSuffix, path); err != nil {
		return nil, err
	}
	if err := s.syncNames(); err != nil {
		return nil, err
	}
	if db, err = openDB(path); err != nil {
		return nil, err
	}
	return &File{db: db, about: about}, nil
}

// Remove deletes a world whose file is closed.
func (s *Store) Remove(id string) error {
	if err := os.Remove(s.Path(id)); err != nil {
		return err
	}
	return s.syncNames()
}

func (s *Store) syncNames() error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
