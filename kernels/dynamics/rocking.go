package dynamics

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A contact keeps its arms through a tick. Under a body that rocks, or swings on a hook, they give the torque that brings it back. Taking
// that from the start of the tick would be Euler's explicit method: at an angular frequency Ω, the energy would grow by nearly Ω²·dt²/2 in every
// tick, and a barrel would wobble harder and harder. So an arm leads by (dt − h)/2, which gives the mean of those that the substeps
// begin with. That neither gains nor loses. Only a shift across the normal matters, since the torque of the load is the normal's.
//
// A corner, or the core of a ball or a capsule, is a point of the body. In a tick it moves by g = s×arm, where s is the turn. A cylinder's or a
// cone's point of contact is not: it glides, and stays at the bottom of the rim while that spins. With a for the axis, and r for the unit
// direction from that to the bottom, tipping takes r round the axis by
//
//	φ = −(n·a)(s·r)/|n×a|
//
// which takes the place of the turn about the axis. Such a rim rolls like a polygon with a corner for each tick. The next corner arrives at
// Δ = −n·(ω×g), and stopping it takes the impulse Δ/K and the energy Δ²/2K. Halfway between the corners that impulse would do no work, so
// its share of the tick's F·dt leads by half a tick less.

// leastLead is the share of a tick by which a glide leads if there is only one substep, as in split mode. That undoes an overlap with speed that
// stays, so without it a barrel would still gain some percent of its energy in each second.
const leastLead = 0.08

// sideways returns how far a turn takes the end of an arm across a normal. It is bounded, for a turn too large to follow.
func sideways(arm, turn, normal Vec) Vec {
	shift := turn.Cross(arm).Scale(turn.Dot(turn).Times(0.25).Plus(1).Inverse())
	return shift.SubScaled(normal, shift.Dot(normal))
}

// armsOf returns those of a contact's centre, from A and from B. They lead only if it bears a load, since a blow comes at any time of the tick.
func (c *contact) armsOf(manifold Fields, centre, normal, offset Vec, rotationA Quat, moving *bodyPair, step Fields) [2]Vec {
	radius, advance := manifold.Float("Radius"), rotationA.Rotate(manifold.Vec("Advance"))
	loaded, glides := sum(readList(manifold, "Forces", c.points)).Above(0), radius.Bits().Is(math.MinInt32)
	arms := lane.NewVar([2]Vec{centre.Add(offset.Add(advance.Where(glides.Not()))), centre})

	// A corner leads only if its body hangs from it, with the centre of mass beyond the contact. A finely cut hull would otherwise roll
	// over each corner for too long, and drive itself. What hangs also rolls a little on its hook, so it leads by a whole half tick, to be safe.
	a := arms.Get()[0]
	hangsA, hangsB := a.Dot(normal).Below(0), centre.Dot(normal).Above(0)
	c.k.If(loaded.And(glides.Or(hangsA).Or(hangsB).Or(radius.Above(0))), func() {
		spin, dt := moving.b.Angular.Sub(moving.a.Angular), step.Float("Dt")
		lead := dt.Sub(step.Float("H")).Times(0.5)
		half := dt.Times(0.5).Where(lead.Above(0))
		lead = lane.Select(hangsB, half, lead.Where(glides.Or(radius.Above(0))))
		fixed := sideways(centre.AddScaled(normal, radius), spin.Scale(lead), normal)
		borne := manifold.Float("Sinking").Mul(manifold.Float("Size")).Mul(dt.Times(state.SinkingShare)) // F·K·dt, as in strain.go
		share := advance.Cross(spin).Dot(normal).Mul(borne.InverseOrZero()).AtLeast(-1).AtMost(1).Where(half.Above(0))
		gliding := advance.Scale(lead.Mul(dt.InverseOrZero()).AtLeast(leastLead).Sub(share.Times(0.5)))
		ofA, ofB := sideways(a, spin.Scale(half.Where(hangsA).Neg()), normal), lane.Select(glides, gliding, fixed)

		// Both arms end at one point, so one can shift only as far as the other does and the centres move. A ball that spins in a cabin shifts neither.
		apart := moving.b.Linear.Sub(moving.a.Linear).Scale(half)
		arms.Set([2]Vec{a.Add(noLongerThan(ofA, ofB.Add(apart))), centre.Add(lane.Select(hangsB, noLongerThan(ofB, ofA.Sub(apart)), ofB))})
	})
	return arms.Get()
}

func noLongerThan(v, bound Vec) Vec {
	return v.Scale(bound.Len().Mul(v.Len().InverseOrZero()).AtMost(1))
}

// gliding is the two fields of a state.Manifold that may say how its points glide.
type gliding struct {
	Advance Vec
	Radius  Float
}

// glidingOf returns them for a pair whose least separation is nearest. arm leads from the centre of mass to B's part, in the frame of body A.
func glidingOf(pair, frame Fields, most int, nearest Float, arm Vec) gliding {
	const (
		bottom  = 0.99 // the cosine, about the axis, within which a point is at the bottom of its rim
		level   = 0.01 // the sine of the tilt within which a cap lies flat, and has no bottom
		fastest = 0.5  // rad in a tick, past which the axis precesses too far to be followed so
	)
	k, kind, spin := nearest.Kernel(), pair.Int("B.Kind"), frame.Vec("Spin")
	found, custom := lane.NewVar(gliding{frame.Vec("Advance"), pair.Float("B.Radius")}), kind.Is(int32(collider.Custom))
	round := kind.Is(int32(collider.Cylinder)).Or(kind.Is(int32(collider.Cone))).Or(custom)
	rests := nearest.Less(marginOf(sizeOf(pair))).AndNot(frame.Vec("Advance").Dot(frame.Vec("Advance")).Above(0))
	k.If(round.And(rests).And(spin.Dot(spin).Below(fastest*fastest)), func() {
		normal, axis := pair.Vec("Normal"), pair.Quat("Rotation").Matrix().Y
		turn, upright := frame.Quat("PartA").Unrotate(spin), normal.Dot(axis)
		down := axis.Scale(upright).Sub(normal)
		tilt := down.Len()
		radial := down.Scale(tilt.InverseOrZero())
		lowest, rolls, lies := pair.Vec("Points[0].Position"), k.Mask(false), k.Mask(false)
		for i := range most {
			point := pair.In(lane.Index("Points", i)).Vec("Position")
			fromAxis := point.SubScaled(axis, point.Dot(axis))
			there := pair.Int("Count").Above(int32(i))
			here := there.And(fromAxis.Dot(radial).Greater(fromAxis.Len().Times(bottom)))
			lowest, rolls = lane.Select(here.AndNot(rolls), point, lowest), rolls.Or(here)
			if i > 0 {
				lies = lies.Or(there.And(point.Sub(pair.Vec("Points[0].Position")).Dot(axis).Abs().Greater(pair.Float("B.Half.Y"))))
			}
		}
		// On its side it touches with both ends, which glide apart. That leaves what carries a cylinder along, and for a cone nothing in common.
		own := turn.SubScaled(axis, upright.Mul(turn.Dot(radial)).Mul(tilt.InverseOrZero()).Add(turn.Dot(axis))).Where(lies.Not())
		rolls = rolls.AndNot(lies.And(kind.Is(int32(collider.Cone))))
		glide := sideways(lowest, own, normal).Add(sideways(frame.Quat("PartA").Unrotate(arm), turn, normal))
		glide = frame.Quat("PartA").Rotate(lane.Select(custom, frame.Vec("Glide"), glide))
		found.Set(lane.Select(custom.Or(rolls.And(tilt.Above(level))), gliding{glide, k.Int(math.MinInt32).AsFloat()}, found.Get()))
	})
	return found.Get()
}
