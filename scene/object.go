package scene

import (
	"slices"
	"strings"
)

// A field ties a key to a part of a T.
type field[T any] struct {
	key      string
	required bool
	codec[T]
}

// key returns an optional field, whose value is where at points.
func key[T, V any](name string, c codec[V], at func(*T) *V) field[T] {
	return field[T]{key: name, codec: codec[T]{
		read:    func(r *reader, t *T) error { return c.read(r, at(t)) },
		write:   func(out []byte, t *T) []byte { return c.write(out, at(t)) },
		omitted: func(t *T) bool { return c.omitted(at(t)) },
		schema:  c.schema,
	}}
}

func required[T any](f field[T]) field[T] {
	f.required = true
	return f
}

// fields are the keys of one kind of object, at most 64, in the order in which they are written.
type fields[T any] []field[T]

// A keySet has a bit for each of some fields.
type keySet uint64

func (s keySet) has(i int) bool { return s>>i&1 != 0 }

func (fs fields[T]) keys() []string {
	keys := make([]string, len(fs))
	for i := range fs {
		keys[i] = fs[i].key
	}
	return keys
}

// set returns the keys that a list with spaces names.
func (fs fields[T]) set(names string) (set keySet) {
	for name := range strings.FieldsSeq(names) {
		set |= 1 << slices.Index(fs.keys(), name)
	}
	return set
}

func (fs fields[T]) requiredSet() (set keySet) {
	for i := range fs {
		if fs[i].required {
			set |= 1 << i
		}
	}
	return set
}

// read fills in t, and returns the keys that it met.
func (fs fields[T]) read(r *reader, t *T) (seen keySet, err error) {
	err = r.members(func(name []byte) error {
		for i := range fs {
			f := &fs[i]
			if f.key != string(name) {
				continue
			}
			if seen.has(i) {
				return faultf("duplicate key %s", quote(f.key))
			}
			seen |= 1 << i
			if err := f.read(r, t); err != nil {
				return atKey(f.key, err)
			}
			return nil
		}
		return unknown("key", string(name), fs.keys())
	})
	return seen, err
}

func (fs fields[T]) checkPresent(seen, needed keySet) error {
	for i := 0; needed&^seen != 0; i++ {
		if needed.has(i) && !seen.has(i) {
			return faultf("the key %s is missing", quote(fs[i].key))
		}
	}
	return nil
}

// write appends an object with the needed keys, and those allowed ones that differ from their defaults.
func (fs fields[T]) write(out []byte, t *T, needed, allowed keySet) []byte {
	out = append(out, '{')
	for i := range fs {
		if f := &fs[i]; needed.has(i) || allowed.has(i) && !f.omitted(t) {
			out = append(append(append(separate(out), '"'), f.key...), '"', ':')
			out = f.write(out, t)
		}
	}
	return append(out, '}')
}

func (fs fields[T]) schema(needed, allowed keySet) schema {
	properties, names := schema{}, []string{}
	for i, f := range fs {
		if allowed.has(i) {
			properties[f.key] = f.schema
		}
		if needed.has(i) {
			names = append(names, f.key)
		}
	}
	return schema{"type": "object", "properties": properties, "required": names, "additionalProperties": false}
}

const allKeys = ^keySet(0)

// object is a JSON object with fixed keys, in any order.
func object[T any](fs fields[T]) codec[T] {
	needed := fs.requiredSet()
	return codec[T]{
		read: func(r *reader, t *T) error {
			seen, err := fs.read(r, t)
			if err != nil {
				return err
			}
			return fs.checkPresent(seen, needed)
		},
		write: func(out []byte, t *T) []byte { return fs.write(out, t, needed, allKeys) },
		omitted: func(t *T) bool {
			return !slices.ContainsFunc(fs, func(f field[T]) bool { return !f.omitted(t) })
		},
		schema: fs.schema(needed, allKeys),
	}
}

// A variant is one value of an object's "type", with the keys that go with it, separated by spaces.
type variant[K comparable] struct {
	name               string
	kind               K
	required, optional string
}

// union is an object whose "type" says which keys it takes, besides the common ones.
func union[T any, K comparable](kindOf func(*T) *K, variants []variant[K], common string, fs fields[T]) codec[T] {
	var names []string
	var kinds []K
	for _, v := range variants {
		names, kinds = append(names, v.name), append(kinds, v.kind)
	}
	fs = slices.Insert(fs, 0, required(key("type", choice("type", names, kinds), kindOf)))
	always := fs.requiredSet()
	var needed, allowed []keySet
	var schemas []schema
	for i, v := range variants {
		needed = append(needed, always|fs.set(v.required))
		allowed = append(allowed, needed[i]|fs.set(v.optional)|fs.set(common))
		schemas = append(schemas, fs.schema(needed[i], allowed[i]))
		schemas[i]["properties"].(schema)["type"] = schema{"const": v.name}
	}
	return codec[T]{
		read: func(r *reader, t *T) error {
			seen, err := fs.read(r, t)
			if err == nil {
				err = fs.checkPresent(seen, always)
			}
			if err != nil {
				return err
			}
			v := slices.Index(kinds, *kindOf(t))
			for i := range fs {
				if seen.has(i) && !allowed[v].has(i) {
					return faultf("the key %s does not go with the type %s", quote(fs[i].key), quote(names[v]))
				}
			}
			return fs.checkPresent(seen, needed[v])
		},
		write: func(out []byte, t *T) []byte {
			if v := slices.Index(kinds, *kindOf(t)); v >= 0 {
				return fs.write(out, t, needed[v], allowed[v])
			}
			return fs.write(out, t, always, allKeys)
		},
		omitted: func(*T) bool { return false },
		schema:  schema{"oneOf": schemas},
	}
}
