package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Points is a manifold, with the bodies where they are now. Its vectors lie along the world's axes.
type Points struct {
	Normal      math32.Vec3
	Count       int
	Arms        [4]math32.Vec3 // from the centre of B to its surface
	Separations [4]float32
}

// PointsOf returns a contact's manifold, whether or not a tick of dt seconds has moved the bodies since that was worked out.
func (n *Narrowphase) PointsOf(id int32, dt float32) Points {
	const unturned = 1e-3 // half of an angle, rad
	c := n.Contacts.At(id)
	then := c.Rotation
	if then == (math32.Quat{}) { // it is merged, and its pair knows
		pair, _ := n.broad.Pairs.Get(c.A, c.B)
		then = n.Contacts.At(pair).Rotation
	}
	if n.Motion.At(c.A).Rotation.Mul(then).Inverse().Mul(n.Motion.At(c.B).Rotation).Vec().Len() < unturned {
		return n.pointsAt(id, 0)
	}
	return n.pointsAt(id, dt)
}

// pointsAt is PointsOf for a manifold that is some seconds old.
func (n *Narrowphase) pointsAt(id int32, age float32) Points {
	c, m, link := n.Contacts.At(id), n.Manifolds.At(id), n.Links.At(id)
	p := Points{Normal: n.unspun(c.A, link.PartA, age).Rotate(m.Normal), Count: max(int(c.Points), 0)}
	height, rotation := p.Normal.Dot(n.Motion.At(c.B).From(n.Motion.At(c.A))), n.unspun(c.B, link.PartB, age)
	for i, point := range m.Points[:p.Count] {
		core := rotation.Rotate(point.Core)
		p.Arms[i], p.Separations[i] = core.AddScaled(p.Normal, -m.Radius), point.Offset+height+p.Normal.Dot(core)
	}
	return p
}

// unspun returns a body's rotation without the spin of the last seconds that leaves one of its parts the same. That would carry a normal round
// with a roller, and a point up the rim of a wheel.
func (n *Narrowphase) unspun(body, part int32, age float32) math32.Quat {
	const centred = 0.01 // of the inner radius
	m, p := n.Motion.At(body), &n.Shapes.Parts[part]
	spin, off := m.Angular, p.Position
	switch collider.Kind(p.Kind) {
	case collider.Sphere:
	case collider.Capsule, collider.Cylinder, collider.Cone:
		axis := p.Rotation.Rotate(math32.Vec3{Y: 1})
		off, axis = off.Cross(axis), m.Rotation.Rotate(axis)
		spin = axis.Scale(axis.Dot(spin))
	default:
		return m.Rotation
	}
	if age == 0 || off.Len() >= centred*p.Inner {
		return m.Rotation
	}
	return math32.FromRotationVector(spin.Scale(-age)).Mul(m.Rotation)
}
