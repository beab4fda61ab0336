// Package character is a convex solid that walks: up slopes and steps, along walls, on moving platforms and into things
// that it pushes. It gives the same bits on every CPU and any number of workers.
//
// Where a character goes is a matter of geometry (move.go). What it does to dynamic bodies, and they to it, is left to
// the solver: it has a dynamic body of its own mass, and stands and pushes through supports (supports.go). plan.go has
// the whole tick.
package character

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Character is a [core.ParallelAction] that sleeps with its body. It does nothing while that is disabled or removed.
//
// It is part of its world: change it only where the world may be changed. Between such calls, and from a Plan, any number
// of goroutines may read it.
type Character struct {
	record
	figure
	script, spare []Leg // the second is for reading into

	// A plan fills in the moment that is not the present one, so other plans may read the character meanwhile.
	present            uint8
	planned, committed bool
	restless           bool        // the plan has to keep the body awake
	jostled            core.BodyID // another character that it overlaps, and has to wake
	moments            [2]moment
	supports           []support    // that the plan asks for
	worker             *core.Worker // for planning on the caller, or nil
}

func (c *Character) now() *moment  { return &c.moments[c.present] }
func (c *Character) next() *moment { return &c.moments[1-c.present] }

// stir is for a change that the next tick has to look at, even if the body sleeps.
func (c *Character) stir() { c.Stirred, c.planned = true, false }

// New adds a character to a world, as a body and an action. Errors wrap those of package core.
func New(w *core.World, def Def) (*Character, error) {
	c := new(Character)
	if err := c.define(&def); err != nil {
		return nil, err
	}
	body := core.BodyDef{}
	if err := c.describeBody(&body, &def); err != nil {
		return nil, err
	}
	id, err := w.AddBody(body)
	if err != nil {
		return nil, err
	}
	c.record.Body = id.Uint64()
	return c, w.AddAction(c)
}

// NewOn is like [New], but takes over a body of the world, which keeps its handle and its joints. The definition decides
// its shape, pose, motion, mass, friction, filter and user.
func NewOn(w *core.World, body core.BodyID, def Def) (*Character, error) {
	c := &Character{record: record{Body: body.Uint64()}}
	state, err := w.State(body)
	if err == nil {
		err = c.define(&def)
	}
	if err == nil {
		c.now().Sent = math32.Narrow(state.LinearVelocity) // which is then no shove
		err = c.fitBody(w, &def)
	}
	if err != nil {
		return nil, err
	}
	return c, w.AddAction(c)
}

// In returns the characters of a world, in the order in which they were added.
func In(w *core.World) (list []*Character) {
	for action := range w.Actions() {
		if c, ok := action.(*Character); ok {
			list = append(list, c)
		}
	}
	return list
}

// Remove takes the character and its body out of a world.
func (c *Character) Remove(w *core.World) error {
	if err := w.RemoveAction(c); err != nil {
		return err
	}
	return w.RemoveBody(c.Body())
}

// Body returns the dynamic body that other bodies, sensors and queries meet. Its origin is the middle of the capsule,
// or that of [Def.Shape]. An impulse on it knocks the character back.
func (c *Character) Body() core.BodyID { return core.BodyIDFromUint64(c.record.Body) }

// Resting returns the body if the character has nothing to do, so that the two sleep together.
func (c *Character) Resting() core.BodyID {
	if c.Stirred || c.Pace != (math32.Vec3{}) || c.scripted() {
		return core.BodyID{}
	}
	return c.Body()
}

// Stance says what holds a character up.
type Stance uint8

// The stances.
const (
	InAir    Stance = iota
	OnGround        // level enough to stand on, or wedged between slopes that are not
	OnSlope         // too steep, so it slides
)

// String returns the stance's name, as in "onGround".
func (s Stance) String() string {
	return [...]string{"inAir", "onGround", "onSlope", "unknown"}[min(s, OnSlope+1)]
}

// State is where a character is after the last tick.
type State struct {
	Position mgl64.Vec3 // of its feet
	Rotation mgl64.Quat // turns +Y to its up, and +Z to where it faces
	Velocity mgl64.Vec3 // m/s at which it really moved, with what carried it
	// Coasting is its velocity apart from walking, which [Character.SetVelocity] sets.
	Coasting mgl64.Vec3
	Stance   Stance

	// These are zero unless it is on the ground.
	Ground         core.BodyID
	GroundNormal   mgl64.Vec3
	GroundPoint    mgl64.Vec3
	GroundVelocity mgl64.Vec3 // m/s of that point, with that of a conveyor

	Crushed float64     // m by which something that it cannot get away from overlaps it
	Crusher core.BodyID // that body, if it is kinematic or static
}

// State returns where the character is.
func (c *Character) State() State {
	m := c.now()
	s := State{Position: m.Position, Rotation: math32.WidenQuat(m.Rotation), Velocity: math32.Widen(m.Velocity), Stance: m.Stance, Crushed: float64(m.Crushed)}
	s.Crusher = core.BodyIDFromUint64(m.Crusher)
	if s.Coasting = math32.Widen(m.Drift.Add(m.Slide)); m.Ground != 0 {
		s.Ground, s.GroundNormal = core.BodyIDFromUint64(m.Ground), math32.Widen(m.GroundNormal)
		s.GroundPoint, s.GroundVelocity = m.Position.Add(math32.Widen(m.Foothold)), math32.Widen(m.GroundVelocity)
	}
	return s
}

// InterpolatedPose returns the pose of the feet at which to draw the character, as [core.World.InterpolatedPose] does.
func (c *Character) InterpolatedPose(w *core.World) (core.Pose, error) {
	pose, err := w.InterpolatedPose(c.Body())
	if err == nil {
		pose.Position = pose.Position.Sub(math32.Widen(math32.NarrowQuat(pose.Rotation).Rotate(math32.Vec3{Y: c.lift})))
	}
	return pose, err
}

// Contact is a convex part or a triangle that held a character up, stopped it or pushed it.
type Contact struct {
	Body     core.BodyID
	Child    int // of a compound, or −1
	Triangle int // of a mesh or height field, or −1
	Material int // as in [core.Hit]

	Point  mgl64.Vec3 // on the body
	Normal mgl64.Vec3 // out of the body
	Began  bool       // the tick before had no contact with that body
}

// Contacts appends those of the last tick to list: the ground first, and at most eight. A sleeping character keeps them.
// What bounces off the character is in [core.World.Events].
func (c *Character) Contacts(list []Contact) []Contact {
	m := c.now()
	for _, t := range m.touched() {
		list = append(list, Contact{
			core.BodyIDFromUint64(t.Body), int(t.Child), int(t.Triangle), int(t.Material), m.Position.Add(math32.Widen(t.Point)), math32.Widen(t.Normal), t.Began,
		})
	}
	return list
}
