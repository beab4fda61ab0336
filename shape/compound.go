package shape

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/geometry/math64"
)

// Child is a shape placed in a compound.
type Child struct {
	Shape    *Shape
	Position mgl64.Vec3
	Rotation mgl64.Quat // of any length; zero means no rotation
	Material *Material  // for whatever in Shape has no material of its own; nil leaves the body's
}

// NewCompound returns a rigid group of shapes of any kind, all of one density.
// The triangles of meshes and height fields are copied into it, so large ones are better off as bodies of their own.
func NewCompound(children []Child) (*Shape, error) {
	if err := checkCount("children in the compound", len(children), 1, MaxParts); err != nil {
		return nil, err
	}
	members, err := newMembers(children)
	if err != nil {
		return nil, err
	}
	return assemble(members)
}

// A member is a child that has been checked. It never changes, so a compound shares it with those that are edited from it.
type member struct {
	summary
	Child
}

// A summary is what some children add up to.
type summary struct {
	size expansion
	mass math64.Mass // in the compound's frame; zero unless all are solid
}

func newMembers(children []Child) ([]*member, error) {
	members := make([]*member, len(children))
	for i, child := range children {
		if err := child.check(i); err != nil {
			return nil, err
		}
		data, recipe := child.Shape.data(), child.Shape.recipe()
		size := expansion{parts: len(data.Parts), triangles: data.Children() - len(data.Parts), nesting: recipe.size.nesting + 1}
		if data.Mesh != nil {
			size.vertices = len(data.Mesh.Vertices)
		} else if data.Grid != nil {
			size.vertices = len(data.Grid.Heights)
		}
		members[i] = &member{summary{size, recipe.mass.Placed(math64.From(child.Position), child.rotation())}, child.clone()}
	}
	return members, nil
}

func assemble(members []*member) (*Shape, error) {
	size, err := measure(expansion{}, members)
	if err != nil {
		return nil, err
	}
	data := &collider.Shape{Kind: collider.Compound, Parts: make([]collider.Part, 0, size.parts)}
	mesh := &collider.TriangleMesh{}
	for i, m := range members {
		if data.Parts = m.appendParts(data.Parts, i); m.size.triangles > 0 {
			position, rotation := math64.From(m.Position), m.rotation()
			place := func(p math32.Vec3) math32.Vec3 { return rotation.Rotate(math64.Widen(p)).Add(position).Narrow() }
			mesh.Bake(m.Shape.data(), place, int32(i), m.material())
		}
	}
	if len(mesh.Triangles) > 0 {
		mesh.Index()
		mesh.Pad()
		data.Mesh = mesh
	} else if len(data.Parts) == 0 {
		return nil, invalid("the compound has nothing in it but holes")
	}
	r, all := &recipe{members: members}, make([]int, (len(members)+blockSize-1)/blockSize)
	for i := range all {
		all[i] = i
	}
	r.summarise(all)
	data.Index()
	return r.attach(data), nil
}

// appendParts places the convex parts of a child that has the given index.
func (c *Child) appendParts(parts []collider.Part, index int) []collider.Part {
	position, rotation, material := math64.From(c.Position), c.rotation(), c.material()
	for _, part := range c.Shape.data().Parts {
		inner := part.Pose.Rotation
		turned := rotation.Mul(math64.Quat{V: math64.Widen(inner.Vec()), W: float64(inner.W)})
		part.Pose = math32.Pose{Position: rotation.Rotate(math64.Widen(part.Pose.Position)).Add(position).Narrow(), Rotation: turned.Unit().Narrow()}
		part.Bounds, part.Child, part.Material = boundsOf(&part), int32(index), cmp.Or(part.Material, material)
		parts = append(parts, part)
	}
	return parts
}

func (c *Child) material() *collider.Material {
	if c.Material == nil {
		return nil
	}
	return new(c.Material.narrow())
}

// blockSize is how many children are summed together before the blocks are. An edit sums only its own blocks again, and
// yet gets the bits of a new compound.
const blockSize = 64

// summarise works out some blocks, which are in ascending order and may lie past the end, and then the whole.
func (r *recipe) summarise(blocks []int) {
	count := (len(r.members) + blockSize - 1) / blockSize
	r.blocks = append(r.blocks, make([]summary, max(count-len(r.blocks), 0))...)[:count]
	for _, i := range blocks {
		if i < count {
			members := r.members[i*blockSize : min((i+1)*blockSize, len(r.members))]
			r.blocks[i] = sum(len(members), func(i int) *summary { return &members[i].summary })
		}
	}
	if r.summary = r.blocks[0]; count > 1 {
		r.summary = sum(count, func(i int) *summary { return &r.blocks[i] })
	}
	r.define = func() Def {
		return Def{Kind: Compound, Children: convert(r.members, func(m *member) Child { return m.clone() })}
	}
}

func sum(count int, at func(int) *summary) (total summary) {
	masses, solid := make([]*math64.Mass, count), true
	for i := range masses {
		s := at(i)
		total.size, masses[i], solid = total.size.with(s.size), &s.mass, solid && s.mass.Volume > 0
	}
	if solid {
		total.mass = math64.Combine(masses...)
	}
	return total
}

// boundsOf returns the bounds of a placed part. For a hull with many corners it settles for those of a ball, so that
// the time to build a compound does not multiply the two counts.
func boundsOf(part *collider.Part) math32.AABB {
	const manyCorners = 1024
	if part.Kind == collider.Hull && len(part.Hull.Vertices) > manyCorners {
		return math32.AABBAround(part.Pose.Position, math32.Splat(part.Outer))
	}
	return part.BoundsAt(part.Pose)
}

func (c Child) rotation() math64.Quat {
	v := math64.From(c.Rotation.V)
	largest := max(v.Largest(), math.Abs(c.Rotation.W))
	if largest == 0 {
		return math64.Quat{W: 1}
	}
	// Dividing first keeps the squares in range.
	return math64.Quat{V: math64.Vec{X: v.X / largest, Y: v.Y / largest, Z: v.Z / largest}, W: c.Rotation.W / largest}.Unit()
}

// expansion is the size of a compound once it is flattened.
type expansion struct{ parts, vertices, triangles, nesting int }

func (a expansion) with(b expansion) expansion {
	return expansion{a.parts + b.parts, a.vertices + b.vertices, a.triangles + b.triangles, max(a.nesting, b.nesting)}
}

// measure counts what the children would add to a size, without expanding them.
func measure(size expansion, members []*member) (expansion, error) {
	for i, m := range members {
		size = size.with(m.size)
		if size.parts > MaxParts || size.triangles > MaxTriangles || size.vertices > MaxVertices {
			return size, invalid("by child %d the compound expands to %d convex parts, %d triangles and %d vertices, but the limits are %d, %d and %d",
				i, size.parts, size.triangles, size.vertices, MaxParts, MaxTriangles, MaxVertices)
		}
	}
	return size, checkCount("levels of nested compounds", size.nesting, 1, MaxNesting)
}

func (c Child) check(index int) error {
	if c.Shape.data() == nil {
		return invalid("child %d has no shape", index)
	}
	if !inRange(c.Position) {
		return outOfRange(fmt.Sprintf("the position of child %d", index), c.Position)
	}
	if !(max(math64.From(c.Rotation.V).Largest(), math.Abs(c.Rotation.W)) <= math.MaxFloat64) {
		return invalid("the rotation of child %d is %v, which is not finite", index, c.Rotation)
	}
	if c.Material != nil {
		return c.Material.check("child", index)
	}
	return nil
}

func (c Child) clone() Child {
	if c.Material != nil {
		c.Material = new(*c.Material)
	}
	return c
}
