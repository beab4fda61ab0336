// Package catalog keeps the shapes that a world's bodies use, and lays their parts out for the kernels.
package catalog

import (
	"maps"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/parallel"
)

// Key is a shape together with the centre of mass that bodies give it.
type Key struct {
	Handle *collider.Handle
	Centre [3]float64
}

// Entry is a shape in use.
type Entry struct {
	key       Key
	Shape     *collider.Shape
	Offset    math32.Vec3 // the centre of mass, in the shape's frame
	Simple    bool        // one convex part and nothing else
	Extent    state.Extent
	Reach     float32 // m, as in state.Bounds
	Radius    float32 // m, as in state.Body
	Bouncy    bool    // some child has restitution of its own
	Resists   bool    // some child has rolling or spinning friction of its own
	Patchy    bool    // some child has a material of its own
	firstPart int32
	parts     int // as many as the shape had when it was laid out
	users     int
}

// Share returns the entry's key, for a use that may outlast the call. The shape will never change after that.
func (e *Entry) Share() Key {
	if e.Shape != nil && e.Shape.Private.Load() {
		e.Shape.Private.Store(false)
	}
	return e.key
}

// Lend returns the entry's shape, for a use that ends before the world is next edited.
func (e *Entry) Lend() *collider.Handle { return e.key.Handle }

// Is reports whether the entry has a key.
func (e *Entry) Is(key Key) bool { return e.key == key }

// Centre returns the centre of mass that Offset is rounded from.
func (e *Entry) Centre() [3]float64 { return e.key.Centre }

// Catalog numbers shapes and their parts. The numbers never affect a result.
type Catalog struct {
	Entries []Entry // the first is the ground's, which has no shape
	Parts   []state.Part
	Hulls   Hulls

	PartsInUse int64 // the convex parts of each shape, once for each of its users

	runner      *parallel.Runner // or nil
	numbers     map[Key]int32
	freeEntries []int32
	freeParts   map[int][]int32 // the starts of vacant runs, by length
	hullNumbers map[*collider.Polyhedron]int32
	hullUses    int // by parts in use, so the tables hold garbage when this is well below len(hullNumbers)

	// An uneven hull's true form is laid out only once some part is small enough to meet one.
	smallest, flatFrom float32 // m: the least radius of any part so far, and the greatest collider.Part.FlatFrom
	lacking            bool    // the tables have some hull without its true form
}

// TrianglePart stands for every triangle: the narrowphase adds the corners.
const TrianglePart = 0

// A contact is kept ready within a margin that follows the thickness of the thinner part.
const (
	MarginShare = 0.04
	MaxMargin   = 0.04 // m
)

// Margin returns the margin, in m, of a part that holds a ball of radius inner.
func Margin(inner float32) float32 { return math32.Min(float32(MarginShare*inner), MaxMargin) }

// New returns a catalog without shapes. It lays out many hulls at once on runner, unless that is nil.
func New(runner *parallel.Runner) *Catalog {
	return &Catalog{
		runner: runner, smallest: math.MaxFloat32,
		Entries: make([]Entry, 1),
		Parts:   []state.Part{{Rotation: math32.Identity(), Kind: int32(collider.Triangle), Inner: MaxMargin / MarginShare}},
		numbers: map[Key]int32{}, freeParts: map[int][]int32{}, hullNumbers: map[*collider.Polyhedron]int32{},
	}
}

// ShareHulls has a new catalog start with another's hulls, in the same memory until it adds one.
func (c *Catalog) ShareHulls(other *Catalog) {
	h := &other.Hulls
	c.Hulls = Hulls{slices.Clip(h.Hulls), slices.Clip(h.Cells), slices.Clip(h.Clusters), slices.Clip(h.Fans), slices.Clip(h.Faces), slices.Clip(h.Vertices), h.Uneven}
	maps.Copy(c.hullNumbers, other.hullNumbers)
	c.smallest, c.flatFrom, c.lacking = other.smallest, other.flatFrom, other.lacking
}

// Part returns the place in Parts of a shape's child.
func (e *Entry) Part(child int32) int32 {
	if int(child) < len(e.Shape.Parts) {
		return e.firstPart + child
	}
	return TrianglePart
}

// IsSurfacePair reports whether the manifolds between the children of bodies A and B are always merged. They are where A has
// triangles, or is one part with flat sides under a compound. Between other compounds few normals agree as a rule, and a record
// for each two children saves more, since it remembers what keeps them apart.
func IsSurfacePair(a, b *Entry) bool {
	return a.Shape.Mesh != nil || a.Shape.Grid != nil || a.Simple && !b.Simple && a.Extent.Radius == 0 && !isRoller(&a.Shape.Parts[0].Convex)
}

// isRoller reports whether a part may spin under a load. Merging would move its points off their normals, and that spin would then lift them.
func isRoller(part *collider.Convex) bool {
	return part.Kind == collider.Cylinder && part.Half.Y > part.Disc
}

// Acquire counts one more user of a shape, and returns its number. A shape with triangles has its centre at zero.
func (c *Catalog) Acquire(key Key) int32 {
	number, known := c.numbers[key]
	if !known {
		number = int32(len(c.Entries))
		if free := len(c.freeEntries); free > 0 {
			number, c.freeEntries = c.freeEntries[free-1], c.freeEntries[:free-1]
		}
		c.Entries = state.Extended(c.Entries, int(number)+1)
		c.Entries[number], c.numbers[key] = c.describe(key), number
		c.completeHulls()
	}
	c.Entries[number].users++
	c.PartsInUse += int64(len(c.Entries[number].Shape.Parts))
	return number
}

// Release counts one user fewer, and lets go of a shape that has none.
func (c *Catalog) Release(number int32) {
	entry := &c.Entries[number]
	c.PartsInUse -= int64(entry.parts)
	if entry.users--; entry.users > 0 {
		return
	}
	c.vacate(entry.firstPart, entry.firstPart+int32(entry.parts))
	c.freeRun(entry)
	c.freeEntries = append(c.freeEntries, number)
	delete(c.numbers, entry.key)
	*entry = Entry{}
	c.repackHulls()
}

// Expect lays out the hulls of shapes that are about to be acquired. Doing many at once shares the work, and leaves
// no garbage.
func (c *Catalog) Expect(shapes ...*collider.Shape) {
	lists := make([][]collider.Part, len(shapes))
	for i, shape := range shapes {
		lists[i] = shape.Parts
	}
	c.expect(lists...)
	c.completeHulls()
}

func (c *Catalog) expect(lists ...[]collider.Part) {
	var polyhedra []*collider.Polyhedron
	var uneven []*collider.Part
	for _, parts := range lists {
		for i := range parts {
			if part := &parts[i]; part.Kind != collider.Plane {
				c.smallest, c.flatFrom = min(c.smallest, part.Outer+part.Radius), max(c.flatFrom, part.FlatFrom)
			}
		}
	}
	for _, parts := range lists {
		for i := range parts {
			part := &parts[i]
			if _, known := c.hullNumbers[part.Hull]; known || part.Hull == nil {
				continue
			}
			c.hullNumbers[part.Hull] = int32(len(c.Hulls.Hulls) + len(polyhedra))
			switch {
			case part.Flat == nil:
				polyhedra = append(polyhedra, part.Hull)
			case c.smallest < c.flatFrom:
				polyhedra, uneven = append(polyhedra, part.Flat, part.Hull), append(uneven, part)
			default:
				polyhedra, c.lacking = append(polyhedra, part.Flat), true
			}
		}
	}
	if len(polyhedra) > 0 {
		c.Hulls.Add(c.runner, polyhedra...)
	}
	for _, part := range uneven {
		c.Hulls.Hulls[c.hullNumbers[part.Hull]].FlatFrom, c.Hulls.Uneven = part.FlatFrom, true
	}
}

// repackHulls drops the hulls that no part uses, once they are the most.
func (c *Catalog) repackHulls() {
	if len(c.hullNumbers) > 2*c.hullUses+len(c.Entries) {
		c.layHullsAgain()
	}
}

// completeHulls adds the true forms when a part first needs them.
func (c *Catalog) completeHulls() {
	if c.lacking && c.smallest < c.flatFrom {
		c.layHullsAgain()
	}
}

func (c *Catalog) layHullsAgain() {
	c.Hulls, c.lacking = Hulls{}, false
	clear(c.hullNumbers)
	var shapes []*collider.Shape
	for i := range c.Entries {
		if shape := c.Entries[i].Shape; shape != nil {
			shapes = append(shapes, shape)
		}
	}
	c.Expect(shapes...)
	for i := range c.Entries {
		entry := &c.Entries[i]
		for child := 0; entry.Shape != nil && child < len(entry.Shape.Parts); child++ {
			if part := &entry.Shape.Parts[child]; part.Hull != nil {
				c.Parts[entry.Part(int32(child))].Hull = c.hullNumbers[part.Hull]
			}
		}
	}
}
