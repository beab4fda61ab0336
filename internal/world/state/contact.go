package state

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/parallel"
)

// Contact is what is read every tick about two convex parts whose bodies' bounds overlap: enough to tell that nothing
// needs to be worked out again. B's motion is measured in the frame of A, which is the larger body or the one that is
// not dynamic.
//
// Two bodies of which one has many parts or triangles have a midphase pair, which lists a contact for each pair of
// children that lie close. A surface pair is a midphase pair that lists only a few merged manifolds instead.
type Contact struct {
	A, B   int32   `stored:"A,B"`
	Points int32   `stored:"Points"` // of its manifold, or MidphasePair
	Reach  float32 `stored:"Reach"`  // m that one radian of turning can move the surface of B's part

	Position math32.Vec3 `stored:"Position"` // of B when the contact was last worked out
	Gap      float32     `stored:"Gap"`      // m that B may move from there (without points: against Normal) before it has to be again
	Rotation math32.Quat `stored:"Rotation"`

	Normal math32.Vec3 `stored:"Normal"` // from A to B
	Margin float32     `stored:"Margin"` // m: the smaller of the two parts' margins
}

// MidphasePair stands in Contact.Points for a list of contacts.
const MidphasePair = -1

// Stale stands in Contact.Gap when the contact has to be worked out, even between sleeping bodies.
const Stale = -1

// A manifold is reused, with only its separations updated, while its bodies have barely moved against each other.
// Jolt's contact cache and Box3D's contact recycling do the same.
const (
	// ReuseShare is how far that is, as a share of the contact's margin. It is below 1, so that a point that was left
	// out cannot come to touch.
	ReuseShare = 0.5
	// RollingReuseShare takes its place where a stale normal or point would make a round shape roll like a polygon.
	RollingReuseShare = 0.005
)

// Link says which parts a contact is between, and where it stands in the solver's schedule.
type Link struct {
	A, B           int32 `stored:"A,B"`           // zero in both when the slot is vacant
	ChildA, ChildB int32 `stored:"ChildA,ChildB"` // for a midphase pair, None and its manner
	PartA, PartB   int32 `stored:"PartA,PartB"`   // in the world's table of parts
	Next           int32 `stored:"Next"`          // a midphase pair's first contact, or the next in its list, or None
	Scheduling
}

// The manners of a midphase pair, which stand in Link.ChildB.
const (
	Listed  = None     // it has a contact for each two children that lie close
	Crowded = None - 1 // likewise, and there are enough to be worth merging if they touch
	Merged  = None - 2 // it is a surface pair
)

// Other returns the body at the other end from the given one.
func (l *Link) Other(body int32) int32 { return l.A ^ l.B ^ body }

// Manifold is a contact's points, and the forces that they last carried. It means nothing without points.
type Manifold struct {
	Points [4]Point    `stored:"Points"`
	Normal math32.Vec3 `stored:"Normal"` // from A to B, in the frame of A
	Radius float32     `stored:"Radius"` // m by which B's part is rounded

	// m that B has yet to move, in the frame of A, to where the points were found. If Radius is −0 they are where they were found, on a
	// curved surface, and this is how far they glide over B in a tick.
	Advance math32.Vec3 `stored:"Advance"`
	Size    float32     `stored:"Size"` // m: the inner radius of the thinner part

	Friction, Restitution float32 `stored:"Friction,Restitution"`
	// 1/s²: the Ω² that it needs against each. A wedged contact holds up no stack. Its Buckling is below zero, and is minus the part
	// of Sinking that a load accounts for.
	Sinking, Buckling float32 `stored:"Sinking,Buckling"`

	Forces  [4]float32  `stored:"Forces" range:"any"`  // N along the normal, at each point
	Tangent math32.Vec3 `stored:"Tangent" range:"any"` // N of friction on B, in the world frame
	Twist   float32     `stored:"Twist" range:"any"`   // N·m of friction about the normal
	Anchor  math32.Vec3 `stored:"Anchor" range:"any"`  // N that lead friction back to where it stuck, in the world frame; along the normal, by twisting
	Depth   float32     `stored:"Depth"`               // bodies in the stack that stands on it
}

// SinkingShare is the overlap that a contact is allowed at rest, as a share of its Size.
const SinkingShare = 0.04

// Point is one point of a manifold. It is fixed in the core of B, so that a ball's stays put as the ball rolls.
type Point struct {
	Core   math32.Vec3 `stored:"Core"`   // in the frame of B; the surface is Radius further towards A
	Offset float32     `stored:"Offset"` // m: the separation, less the distance of Core from A's centre along the normal; or Absent
}

// Absent stands in Point.Offset for the points past the last.
const Absent = 1e30

// Source says which children each point of a merged manifold came from. Its Link names those of the first.
type Source struct {
	ChildA, ChildB [4]int32 `stored:"ChildA,ChildB"`
}

// Extra is what only some contacts have.
type Extra struct {
	Rolling, Spinning   float32     `stored:"Rolling,Spinning"`   // m: the most torque per unit of normal force
	Hertz, DampingRatio float32     `stored:"Hertz,DampingRatio"` // of its spring; zero for the world's own
	SurfaceVelocity     math32.Vec3 `stored:"SurfaceVelocity"`    // m/s at which friction tries to slide B over A
	_                   float32
	Torque              math32.Vec3 `stored:"Torque" range:"any"` // N·m that last resisted rolling and spinning
	_                   float32
}

// Reaction is what a contact did to B over the last tick in which it was solved.
type Reaction struct {
	Normal   [4]float32  `stored:"Normal"`   // N·s at each point
	Friction math32.Vec3 `stored:"Friction"` // N·s
	Speed    float32     `stored:"Speed"`    // m/s at which the fastest point was closing
}

// Part is a convex part of a shape, as the narrowphase's kernels read it.
type Part struct {
	Position math32.Vec3 // from the body's centre of mass
	Radius   float32
	Rotation math32.Quat
	Half     math32.Vec3 // for a hull or a custom part, that of a box about it
	Disc     float32

	Inner, Outer float32
	Kind, Hull   int32
}

// Change records that a contact has gained points, has lost them, or needs other rows.
type Change struct {
	Contact, A, B int32 // the contact may have gone, and its slot been taken again
	Was, Now      Rows
}

// AddContacts lengthens the tables by so many vacant slots, and returns the first.
func (s *State) AddContacts(count int) (first int32) {
	first, n := int32(len(s.Contacts)), len(s.Contacts)+count
	// Only its link says that a slot is vacant, so the workers that fill the other records can be the first to touch them.
	s.Contacts, s.Links, s.Manifolds = lengthened(s.Contacts, n), Extended(s.Links, n), lengthened(s.Manifolds, n)
	s.FitContactTables()
	return first
}

// AddContactsOn is like AddContacts. If the tables grow by much, the workers copy them and are the first to touch their new pages.
func (s *State) AddContactsOn(runner *parallel.Runner, count int) {
	const leastShared = 1024
	if n := len(s.Contacts) + count; count >= leastShared || n > max(cap(s.Contacts), leastShared) {
		s.Contacts, s.Manifolds = moved(s.Contacts, n, runner)[:n], moved(s.Manifolds, n, runner)[:n]
		if s.Links = cleared(s.Links, n, runner); len(s.Sources) > 0 {
			s.Sources = cleared(s.Sources, n, runner)
		}
		count = 0
	}
	s.AddContacts(count)
}

const recordsAtOnce = 512

// moved returns a table with room for n records.
func moved[T any](table []T, n int, runner *parallel.Runner) []T {
	if n <= cap(table) {
		return table
	}
	larger := lengthened[T](nil, n)[:len(table)]
	runner.For((len(table)+recordsAtOnce-1)/recordsAtOnce, func(i, _ int) {
		copy(larger[i*recordsAtOnce:], table[i*recordsAtOnce:min((i+1)*recordsAtOnce, len(table))])
	})
	return larger
}

// cleared is Extended on workers.
func cleared[T any](table []T, n int, runner *parallel.Runner) []T {
	longer := moved(table, n, runner)[:n]
	added := longer[len(table):]
	runner.For((len(added)+recordsAtOnce-1)/recordsAtOnce, func(i, _ int) { clear(added[i*recordsAtOnce : min((i+1)*recordsAtOnce, len(added))]) })
	return longer
}

// FitContactTables makes the optional tables that are in use as long as the others.
func (s *State) FitContactTables() {
	s.Touching.Grow(len(s.Contacts))
	if s.Changed != nil {
		s.Changed.Contacts.Grow(len(s.Contacts))
	}
	if s.Uses.Extras {
		s.Extras = Extended(s.Extras, len(s.Contacts))
	}
	if len(s.Sources) > 0 {
		s.Sources = Extended(roomy(s.Sources, cap(s.Contacts)), len(s.Contacts))
	}
	if s.Uses.Reports || len(s.Reactions) > 0 {
		s.Reactions = Extended(s.Reactions, len(s.Contacts))
	}
}

// PressedShare is the overlap, as a share of a part's inner radius, from which it is swept however slow it is. A body
// that is not swept moves by less than half of that radius in a tick, so its middle cannot get through unseen.
const PressedShare = 0.35
