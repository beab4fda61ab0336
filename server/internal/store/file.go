package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	bolt "go.etcd.io/bbolt"
)

// bbolt rewrites a whole leaf when one key of it changes, so each large value has a bucket to itself, under valueKey.
var (
	aboutBucket    = []byte("about")
	originBucket   = []byte("origin")
	snapshotBucket = []byte("snapshot")
	journalBucket  = []byte("journal")
	valueKey       = []byte("value")
)

// About is what is known of a world besides its state.
type About struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Version int       `json:"simulationVersion"` // that the journal was begun under
}

// An Entry says that the world stepped on to a tick, took some edits there, and then was running or paused.
type Entry struct {
	Serial  uint64         `json:"serial"` // the commands that the world has taken in all
	Tick    uint64         `json:"tick"`
	Edits   jsontext.Value `json:"edits,omitzero"`
	Running bool           `json:"running"`
}

// A World is all that is stored of one.
type World struct {
	About
	Origin   []byte // the snapshot of the world as it was created
	Snapshot []byte // that the journal starts from
	Journal  []Entry
}

// A File is the open file of a world. One goroutine at a time may use it.
type File struct {
	db    *bolt.DB
	about About
	next  uint64 // an entry takes the key of one whose write failed, in case that reached the disk after all
}

func initialize(db *bolt.DB, about About, origin []byte) error {
	return db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket(journalBucket)
		return errors.Join(err, putAbout(tx, about), put(tx, originBucket, origin))
	})
}

func put(tx *bolt.Tx, name, value []byte) error {
	bucket, err := tx.CreateBucketIfNotExists(name)
	if err != nil {
		return err
	}
	return bucket.Put(valueKey, value)
}

func putAbout(tx *bolt.Tx, about About) error {
	text, err := json.Marshal(about)
	if err != nil {
		return err
	}
	return put(tx, aboutBucket, text)
}

func get(tx *bolt.Tx, name []byte) []byte {
	if bucket := tx.Bucket(name); bucket != nil {
		return bytes.Clone(bucket.Get(valueKey))
	}
	return nil
}

// Load opens a world's file and reads it.
func (s *Store) Load(id string) (file *File, world *World, err error) {
	// bbolt trusts its pages: a damaged one makes it panic, or read past the end of its mapping.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	var db *bolt.DB
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: %v", cause)
		}
		if err != nil && db != nil {
			err = errors.Join(err, db.Close())
		}
	}()
	if db, err = openDB(s.Path(id)); err != nil {
		return nil, nil, err
	}
	file, world = &File{db: db}, new(World)
	return file, world, db.View(func(tx *bolt.Tx) error { return file.read(tx, world) })
}

func (f *File) read(tx *bolt.Tx, world *World) error {
	journal := tx.Bucket(journalBucket)
	if journal == nil || json.Unmarshal(get(tx, aboutBucket), &f.about) != nil {
		return errors.New("the file holds no world")
	}
	world.About, world.Origin, world.Snapshot = f.about, get(tx, originBucket), get(tx, snapshotBucket)
	if world.Snapshot == nil {
		world.Snapshot = world.Origin
	}
	return journal.ForEach(func(key, value []byte) error {
		var entry Entry
		err := json.Unmarshal(value, &entry)
		world.Journal, f.next = append(world.Journal, entry), binary.BigEndian.Uint64(key)+1
		return err
	})
}

// Append adds an entry to the journal.
func (f *File) Append(entry Entry) error { return f.update(entry, func(*bolt.Tx) error { return nil }) }

// Replace starts the journal afresh, from a snapshot taken under a simulation version and with one entry.
func (f *File) Replace(snapshot []byte, version int, first Entry) error {
	about := f.about
	about.Version = version
	return f.update(first, func(tx *bolt.Tx) error {
		if err := tx.DeleteBucket(journalBucket); err != nil {
			return err
		}
		_, err := tx.CreateBucket(journalBucket)
		return errors.Join(err, putAbout(tx, about), put(tx, snapshotBucket, snapshot))
	})
}

func (f *File) update(entry Entry, before func(*bolt.Tx) error) error {
	text, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	err = f.db.Update(func(tx *bolt.Tx) error {
		if err := before(tx); err != nil {
			return err
		}
		journal := tx.Bucket(journalBucket)
		journal.FillPercent = 1 // keys only ever go up
		return journal.Put(binary.BigEndian.AppendUint64(nil, f.next), text)
	})
	if err == nil {
		f.next++
	}
	return err
}

// Close closes the file.
func (f *File) Close() error { return f.db.Close() }
