package lane

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Fields is a place that values are read from: a block of a stream, a record of a table, the uniforms, or a part of
// one of them. Fields are named by their Go selectors, such as "Points[2].Mass".
type Fields struct {
	k      *Kernel
	param  *Param
	index  Int // of a table's record
	prefix string
}

// Table is a slice of records.
type Table struct {
	k     *Kernel
	param *Param
}

func (k *Kernel) param(name string, role Role, of reflect.Type) *Param {
	p := &Param{Name: name, Role: role, Type: of}
	k.program.Params = append(k.program.Params, p)
	return p
}

// Stream adds a parameter of type []Block, made of [16]float32 and [16]int32 arrays, and returns the item's lane.
// Lanes past the last item may be overwritten. Streams must not overlap.
func Stream[Block any](k *Kernel, name string) Fields {
	return Fields{k: k, param: k.param(name, StreamRole, reflect.TypeFor[Block]())}
}

// Uniform adds a parameter of type *Values.
func Uniform[Values any](k *Kernel, name string) Fields {
	return Fields{k: k, param: k.param(name, UniformRole, reflect.TypeFor[Values]())}
}

// TableOf adds a parameter of type []Record, which must not be empty.
func TableOf[Record any](k *Kernel, name string) Table {
	if reflect.TypeFor[Record]().Size()%16 != 0 {
		panic(name + ": the size of a record must be a multiple of 16 bytes")
	}
	return Table{k, k.param(name, TableRole, reflect.TypeFor[Record]())}
}

// TriplesOf is like [TableOf], for records of 12 bytes that are only read. They are read 16 bytes at a time, so the slice
// needs room for one more.
func TriplesOf[Record any](k *Kernel, name string) Table {
	if reflect.TypeFor[Record]().Size() != 12 {
		panic(name + ": the size of a triple must be 12 bytes")
	}
	return Table{k, k.param(name, TableRole, reflect.TypeFor[Record]())}
}

// Row returns the record at index. A negative index reads record 0 and writes nothing. No two items may write one
// record, unless they run on the portable back end, which takes them in order.
func (t Table) Row(index Int) Fields { return Fields{k: t.k, param: t.param, index: index} }

// Prefetch starts to fetch the records that a field of stream names in the next block.
func (t Table) Prefetch(stream Fields, path string) { t.prefetch(stream, path, 1) }

// Warm is like Prefetch for this block, whose records a later kernel will need.
func (t Table) Warm(stream Fields, path string) { t.prefetch(stream, path, 0) }

func (t Table) prefetch(stream Fields, path string, blocksAhead uint32) {
	offset, _ := locate(stream.param.Type, join(stream.prefix, path))
	t.k.append(Instr{Op: OpPrefetch, Param: t.param, Ahead: stream.param, Offset: offset, Bits: blocksAhead})
}

// ReadAhead makes the kernel prefetch, bit by bit, what it will need of the stream's next block.
func (f Fields) ReadAhead() Fields {
	f.param.ReadAhead = true
	return f
}

// In returns the part of f at path.
func (f Fields) In(path string) Fields {
	f.prefix = join(f.prefix, path)
	return f
}

// Float reads a float32.
func (f Fields) Float(path string) Float { return Read[Float](f, path) }

// Int reads an int32.
func (f Fields) Int(path string) Int { return Read[Int](f, path) }

// Vec reads a struct with the fields X, Y and Z.
func (f Fields) Vec(path string) Vec { return Read[Vec](f, path) }

// ReadVecs reads three vectors that are laid out as arrays of their coordinates.
func ReadVecs(f Fields, path string) (vectors [3]Vec) {
	for i, v := range Read[[3][3]Float](f, path) {
		vectors[i] = Vec{v[0], v[1], v[2]}
	}
	return vectors
}

// Quat reads a struct with the fields X, Y, Z and W.
func (f Fields) Quat(path string) Quat { return Read[Quat](f, path) }

// Read reads the fields at path that have the names of T's. T is as for [Select], without masks.
func Read[T any](f Fields, path string) T {
	var x T
	walk(reflect.ValueOf(&x).Elem(), join(f.prefix, path), func(path string, kind Type, v *value) {
		*v = f.read(path, kind)
	})
	return x
}

func (f Fields) read(path string, kind Type) value {
	k, in := f.k, Instr{Type: kind, Param: f.param, Path: path, Offset: f.offset(path, kind)}
	switch f.param.Role {
	case UniformRole:
		in.Op = OpUniform
		return k.value(in, 0)
	case StreamRole:
		in.Op = OpLoad
		return k.value(in, k.version(place{f.param, path}))
	}
	quad := Instr{Op: OpQuad, Type: FloatType, Param: f.param, Offset: in.Offset &^ 15, Args: []*Instr{f.index.in, k.active.in}}
	in.Op, in.Args = OpWord, []*Instr{k.value(quad, k.version(place{f.param, ""})).in}
	return k.value(in, 0)
}

// Put writes x to the fields at path that have the names of its own. A table is written 16 aligned bytes at a time,
// so x has to fill each such quad that it touches, but for padding.
func (f Fields) Put(path string, x any) {
	copied := reflect.New(reflect.TypeOf(x)).Elem()
	copied.Set(reflect.ValueOf(x))
	var quads []Instr
	walk(copied, join(f.prefix, path), func(path string, kind Type, v *value) {
		offset := f.offset(path, kind)
		if f.param.HasTriples() {
			panic(f.param.Name + ": triples cannot be written")
		}
		if f.param.Role == StreamRole {
			f.k.append(Instr{Op: OpStore, Args: []*Instr{v.in, f.k.active.in}, Param: f.param, Path: path, Offset: offset})
			f.k.writes[place{f.param, path}]++
			return
		}
		at := slices.IndexFunc(quads, func(q Instr) bool { return q.Offset == offset&^15 })
		if at < 0 {
			zero := f.k.Float(0).in
			at, quads = len(quads), append(quads, Instr{
				Op: OpScatter, Param: f.param, Offset: offset &^ 15, Paths: make([]string, 4),
				Args: []*Instr{f.index.in, f.k.active.in, zero, zero, zero, zero},
			})
		}
		quads[at].Args[2+offset%16/4], quads[at].Paths[offset%16/4] = v.in, path
	})
	for _, quad := range quads {
		for word, path := range quad.Paths {
			if path == "" && !isPadding(f.param.Type, quad.Offset+4*word) {
				panic(fmt.Sprintf("%s: writing %v leaves out the word at byte %d", f.param.Name, quad.Paths, quad.Offset+4*word))
			}
		}
		f.k.append(quad)
		f.k.writes[place{f.param, ""}]++
	}
}

func (f Fields) offset(path string, kind Type) int {
	offset, leaf := locate(f.param.Type, path)
	want := map[Type]reflect.Type{FloatType: reflect.TypeFor[float32](), IntType: reflect.TypeFor[int32]()}[kind]
	if f.param.Role == StreamRole && leaf.Kind() == reflect.Array && leaf.Len() == BlockSize {
		leaf = leaf.Elem()
	}
	if leaf != want {
		panic(fmt.Sprintf("%s.%s is %v, not %v", f.param.Name, path, leaf, want))
	}
	return offset
}

// Index returns the selector of element i of the array at path.
func Index(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

func join(prefix, path string) string {
	if prefix == "" || path == "" || path[0] == '[' {
		return prefix + path
	}
	return prefix + "." + path
}

func locate(t reflect.Type, path string) (offset int, leaf reflect.Type) {
	for _, name := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if i, err := strconv.Atoi(name); err == nil && t.Kind() == reflect.Array && i < t.Len() {
			t = t.Elem()
			offset += i * int(t.Size())
			continue
		}
		field, found := t.FieldByName(name)
		if !found {
			panic(fmt.Sprintf("%v has no field %s, in %s", t, name, path))
		}
		for _, i := range field.Index {
			offset, t = offset+int(t.Field(i).Offset), t.Field(i).Type
		}
	}
	return offset, t
}

func isPadding(t reflect.Type, offset int) bool {
	if t.Kind() == reflect.Array {
		return isPadding(t.Elem(), offset%int(t.Elem().Size()))
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if field := t.Field(i); offset < int(field.Offset+field.Type.Size()) {
			return field.Name == "_" || isPadding(field.Type, offset-int(field.Offset))
		}
	}
	return false
}
