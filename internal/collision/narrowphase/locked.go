package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Bodies of a flat world that have run deep into each other may overlap least along the axis that is locked. With that for a normal they
// would stay as they are for ever, and one near it would fire them off. So they get the best normal across the axis.

// lockedNormal is the cosine with such an axis from which a normal is replaced.
const lockedNormal = 0.7

// leaveLockedAxes does that for a block of pairs, whose manifolds have been found.
func (n *Narrowphase) leaveLockedAxes(w *worker, pair *soa.Pair, frame *soa.Frame, ids []int32) {
	for lane, id := range ids {
		if lane %= soa.Width; pair.Points[0].Separation[lane] < -state.PressedShare*pair.B.Inner[lane] && pair.Count[lane] > 0 {
			n.leaveLockedAxis(w, n.Links.At(id), pair, frame, lane)
		}
	}
}

func (n *Narrowphase) leaveLockedAxis(w *worker, link *state.Link, pair *soa.Pair, frame *soa.Frame, lane int) {
	var free math32.Vec3
	for _, body := range [...]int32{link.A, link.B} {
		if n.Bodies.At(body).Type == state.Dynamic {
			free = free.Add(n.Mass.At(body).InvMass)
		}
	}
	locked := math32.V(float32(cpu.OneIf(free.X == 0)), float32(cpu.OneIf(free.Y == 0)), float32(cpu.OneIf(free.Z == 0)))
	if locked.Dot(locked) != 1 || n.senses(link) || n.queueOf(link) == userQueue || pair.A.Kind[lane] == int32(collider.Plane) {
		return
	}
	axis := frame.PartA.At(lane).Unrotate(n.Motion.At(link.A).Rotation.Unrotate(locked))
	if math32.Abs(axis.Dot(pair.Normal.At(lane))) < lockedNormal {
		return
	}
	var found convex.Manifold
	a, b := &n.shapeOf(link.A).Shape.Parts[link.ChildA], &n.shapeOf(link.B).Shape.Parts[link.ChildB]
	w.solids = [2]collider.Convex{a.Meeting(b), b.Meeting(a)}
	convex.CollideAcross(&w.solids[0], &w.solids[1], poseOf(pair, lane), axis, pair.Margin[lane], w.convexScratch(), &found)
	// A wide part that B's middle lies in front of is a backdrop, which it is only set into.
	inFront := pair.Points[0].Separation[lane] > pair.Points[0].Position.At(lane).Dot(pair.Normal.At(lane))
	if !inFront || found.Gap > -2*(b.Outer+b.Radius) {
		putManifold(pair, lane, &found)
	}
}
