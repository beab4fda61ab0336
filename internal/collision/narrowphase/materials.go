package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Surface is how a contact grips, bounces and gives.
type Surface struct {
	collider.Material
	Hertz, DampingRatio float32     // of its spring; zero for the world's own
	Velocity            math32.Vec3 // m/s at which friction tries to slide B over A, in the world frame
}

func (n *Narrowphase) surface(bodyA, bodyB, childA, childB int32) Surface {
	return Mix(n.Bodies.At(bodyA), n.Bodies.At(bodyB), n.material(bodyA, childA), n.material(bodyB, childB))
}

// Mix mixes the materials of two bodies' children: the geometric mean of friction, the softer spring, and the larger of
// all else.
func Mix(bodyA, bodyB *state.Body, a, b *collider.Material) (s Surface) {
	s.mix(bodyA, bodyB, a, b)
	return s
}

func (s *Surface) mix(bodyA, bodyB *state.Body, a, b *collider.Material) {
	softer, other := bodyA, bodyB
	if softer.Hertz == 0 || other.Hertz != 0 && other.Hertz < softer.Hertz {
		softer = other
	}
	s.Hertz, s.DampingRatio, s.Velocity = softer.Hertz, softer.DampingRatio, math32.Vec3{}
	s.Friction, s.Restitution = math32.Sqrt(a.Friction*b.Friction), math32.Max(a.Restitution, b.Restitution)
	s.RollingFriction, s.SpinningFriction = math32.Max(a.RollingFriction, b.RollingFriction), math32.Max(a.SpinningFriction, b.SpinningFriction)
}

func (n *Narrowphase) material(body, child int32) *collider.Material {
	if shape := n.shapeOf(body); shape.Patchy {
		if own := shape.Shape.MaterialOf(child); own != nil {
			return own
		}
	}
	return &n.Bodies.At(body).Material
}

// mixSurface gives a contact the surface that its children's materials make.
func (n *Narrowphase) mixSurface(id int32) {
	var s Surface
	link := n.Links.At(id)
	s.mix(n.Bodies.At(link.A), n.Bodies.At(link.B), n.material(link.A, link.ChildA), n.material(link.B, link.ChildB))
	n.setSurface(id, &s)
}

func (n *Narrowphase) setSurface(id int32, s *Surface) {
	n.Manifolds.At(id).Friction, n.Manifolds.At(id).Restitution = s.Friction, s.Restitution
	if n.Uses.Extras {
		torque := n.Extras.At(id).Torque
		*n.Extras.At(id) = s.extra()
		n.Extras.At(id).Torque = torque
	}
}

func (s *Surface) extra() state.Extra {
	return state.Extra{Rolling: s.RollingFriction, Spinning: s.SpinningFriction, Hertz: s.Hertz, DampingRatio: s.DampingRatio, SurfaceVelocity: s.Velocity}
}
