package character

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/elementary"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

// Def describes a character. It needs either Radius and Height, or a Shape.
type Def struct {
	Position mgl64.Vec3 // of its feet: the lowest point on its axis
	Radius   float64    // m
	Height   float64    // m in all, so at least twice the radius
	Cylinder bool       // it has flat ends, so it stands square on an edge, and climbs nothing above StepHeight
	Up       mgl64.Vec3 // of any length; zero means +Y

	// Shape is any convex one, in place of a capsule or a cylinder. Its Y axis is the character's, and has to lie within
	// it at half its height. It turns as the character faces, and has a margin of 5% of the radius of the ball that fits there.
	Shape *shape.Shape

	StepHeight float64  // m that it steps up without leaving the ground
	StepDown   *float64 // m that it steps down; nil means StepHeight
	MaxSlope   float64  // rad: the steepest ground that it stands on; zero means 45°
	Gravity    *float64 // m/s² against Up; nil means the world's gravity

	// Mass, in kg, weighs on dynamic ground and resists a shove. With zero the character weighs nothing, and is as hard to
	// shove as a person of its size.
	Mass     float64
	Strength float64  // N: the most with which it pushes dynamic bodies
	Friction *float64 // of its body; with the ground's, it brakes a shove, and walking needs none; nil means 0.5

	Filter *core.Filter // of its body; nil means group 1, which meets all
	User   uint64       // of its body
}

// Check returns the error that [New] would, but for what the world finds wrong with the body.
func (d *Def) Check() error { return new(Character).define(d) }

// figure is what follows from a character's settings, in the form that a tick uses.
type figure struct {
	radius, height   float32 // m
	lift             float32 // m from its feet up to its body's origin
	stepUp, stepDown float32 // m
	level            float32 // the least height of a unit normal that it can stand on
	gap              float32 // m that it keeps from everything, so that a move along a surface does not touch it
	skin             float32 // m by which its body is thinner, so that walking never shoves anything
	light            float64 // kg under which a body is debris
	cylinder         bool
	upright          math32.Quat
	axes             math32.Mat3 // of upright, which turns +Y to up
}

const (
	gapShare  = 0.003 // of the radius
	skinShare = 0.05

	debrisShare = 0.1 // of the mass

	// personDensity, in kg/m³, gives 77 kg for a capsule of 0.3 m by 1.8 m.
	personDensity = 170
)

func (s *settings) figure() figure {
	upright := arc(math32.Vec3{Y: 1}, s.Up, math32.Vec3{Z: 1})
	f := figure{
		radius: float32(s.Radius), height: float32(s.Height), stepUp: float32(s.StepHeight), stepDown: float32(s.StepHeight),
		level: float32(elementary.Cos(s.MaxSlope)) - 1e-5, gap: float32(gapShare * s.Radius), skin: float32(skinShare * s.Radius),
		light: debrisShare * s.inertia(), cylinder: s.Cylinder, upright: upright, axes: upright.Matrix(),
	}
	if f.lift = f.height / 2; s.shaped() {
		f.lift = float32(s.Origin)
	}
	if s.OwnStepDown {
		f.stepDown = float32(s.StepDown)
	}
	return f
}

// arc returns the least rotation from one unit vector to another. For opposite ones it is about the given axis.
func arc(from, to, axis math32.Vec3) math32.Quat {
	half := from.Add(to)
	if half.Dot(half) < 1e-10 {
		return math32.Quat{X: axis.X, Y: axis.Y, Z: axis.Z}
	}
	// The sum's square is 2 + 2 cos, and keeps its precision where the cosine is nearly −1.
	v := from.Cross(half)
	return math32.Quat{X: v.X, Y: v.Y, Z: v.Z, W: float32(half.Dot(half) / 2)}.Unit()
}

// inertia returns the mass of the body, in kg.
func (s *settings) inertia() float64 {
	if s.Mass > 0 {
		return max(s.Mass, minMass)
	}
	if s.shaped() {
		return max(personDensity*s.Volume, minMass)
	}
	return personDensity * math.Pi * s.Radius * s.Radius * (s.Height - float64(s.Radius*2/3))
}

// define gives the character a definition's settings and place, or changes nothing.
func (c *Character) define(def *Def) error {
	up, err := direction("up", cmp.Or(def.Up, mgl64.Vec3{0, 1, 0}))
	s := settings{
		Radius: def.Radius, Height: def.Height, StepHeight: def.StepHeight, MaxSlope: cmp.Or(def.MaxSlope, math.Pi/4),
		Mass: def.Mass, Strength: def.Strength, Up: up, Cylinder: def.Cylinder,
	}
	if s.OwnStepDown = def.StepDown != nil; s.OwnStepDown {
		s.StepDown = *def.StepDown
	}
	if s.OwnGravity = def.Gravity != nil; s.OwnGravity {
		s.Gravity = *def.Gravity
	}
	if err == nil && def.Shape != nil {
		err = s.takeShape(def.Shape)
	}
	if err := cmp.Or(err, each("the position", def.Position, maxCoordinate), s.check()); err != nil {
		return err
	}
	m := c.now()
	if c.Version == 0 {
		c.Version, c.Settings.Up, m.Rotation = version, math32.Vec3{Y: 1}, math32.Identity()
	}
	if def.Position != m.Position {
		m.motion = motion{Position: def.Position, Rotation: m.Rotation}
	}
	c.lean(up)
	c.Settings, c.figure = s, s.figure()
	m.Centre = c.centre(m.Position)
	c.stir()
	return nil
}

// lean turns the character's rotation to a new up.
func (c *Character) lean(up math32.Vec3) {
	if m := c.now(); up != c.Settings.Up {
		m.Rotation = arc(m.Rotation.Rotate(math32.Vec3{Y: 1}), up, m.Rotation.Rotate(math32.Vec3{Z: 1})).Mul(m.Rotation).Unit()
	}
}

func (c *Character) centre(feet mgl64.Vec3) mgl64.Vec3 {
	return moved(&feet, c.Settings.Up.Scale(c.lift))
}

// describeBody sets what the character decides about its body, and leaves the rest as it is.
func (c *Character) describeBody(body *core.BodyDef, def *Def) (err error) {
	s, m := &c.Settings, c.now()
	switch {
	case s.shaped() && def != nil:
		body.Shape = def.Shape
	case s.shaped(): // only the body has it
	case s.Cylinder:
		body.Shape, err = shape.NewCylinder(s.Radius*(1-skinShare), float64(s.Height/2)-float64(s.Radius*skinShare))
	default:
		body.Shape, err = shape.NewCapsule(s.Radius*(1-skinShare), float64(s.Height/2)-s.Radius)
	}
	body.Motion, body.Guided, body.Mass, body.GravityScale, body.AngularFactor = core.Dynamic, true, s.inertia(), new(0.0), &mgl64.Vec3{}
	body.Position, body.Rotation, body.LinearVelocity, body.AngularVelocity = m.Centre, math32.WidenQuat(m.Rotation), math32.Widen(m.Sent), mgl64.Vec3{}
	if def != nil {
		body.Friction, body.Filter, body.User = def.Friction, def.Filter, def.User
	}
	return err
}

// fitBody makes the body what the character needs.
func (c *Character) fitBody(w *core.World, def *Def) error {
	body, err := w.Body(c.Body())
	if err == nil {
		err = c.describeBody(&body, def)
	}
	if err != nil {
		return err
	}
	return w.UpdateBody(c.Body(), body)
}

// Def returns the character's definition, with its present position.
func (c *Character) Def(w *core.World) (Def, error) {
	body, err := w.Body(c.Body())
	if err != nil {
		return Def{}, err
	}
	s := &c.Settings
	def := Def{
		Position: c.now().Position, Radius: s.Radius, Height: s.Height, Up: math32.Widen(s.Up), StepHeight: s.StepHeight, MaxSlope: s.MaxSlope,
		Cylinder: s.Cylinder, Mass: s.Mass, Strength: s.Strength, Friction: body.Friction, Filter: body.Filter, User: body.User,
	}
	if s.shaped() {
		def.Radius, def.Height, def.Shape = 0, 0, body.Shape
	}
	if s.OwnStepDown {
		def.StepDown = new(s.StepDown)
	}
	if s.OwnGravity {
		def.Gravity = new(s.Gravity)
	}
	return def, nil
}

// SetDef changes anything about the character: read it with [Character.Def], edit that, and pass it here. A new position
// is a teleport. It does not ask whether there is room, as [Character.Resize] does.
func (c *Character) SetDef(w *core.World, def Def) error {
	before := *c
	err := c.define(&def)
	if err == nil {
		err = c.fitBody(w, &def)
	}
	if err != nil {
		*c = before
	}
	return err
}

// Resize gives the capsule another size, with its feet where they are, and reports true. If there is no room for that,
// as for standing up under a table, it changes nothing and reports false. There is always room to shrink. One that has
// a [Def.Shape] becomes a capsule.
func (c *Character) Resize(w *core.World, radius, height float64) (bool, error) {
	def, err := c.Def(w)
	if err != nil {
		return false, err
	}
	shrinks := def.Shape == nil && radius <= def.Radius && height <= def.Height
	def.Radius, def.Height, def.Shape = radius, height, nil
	return c.change(w, &def, shrinks)
}

// Reshape is like [Character.Resize], for a [Def.Shape]. It always asks whether there is room.
func (c *Character) Reshape(w *core.World, to *shape.Shape) (bool, error) {
	def, err := c.Def(w)
	if err != nil {
		return false, err
	}
	if to == nil {
		return false, fmt.Errorf("%w: there is no shape", core.ErrInvalid)
	}
	def.Radius, def.Height, def.Cylinder, def.Shape = 0, 0, false, to
	return c.change(w, &def, false)
}

func (c *Character) change(w *core.World, def *Def, shrinks bool) (bool, error) {
	trial := *c
	if err := trial.define(def); err != nil {
		return false, err
	}
	if !shrinks && !core.ScratchOf[mover](c.ownWorker()).fits(&trial, def.Shape, w) {
		return false, nil
	}
	err := c.SetDef(w, *def)
	return err == nil, err
}

// The ranges of input, which keep float32 arithmetic clear of overflow.
const (
	maxLength     = 1e3  // m
	maxCoordinate = 1e10 // m
	maxSpeed      = 1e6  // m/s and m/s²
	maxForce      = 1e12 // N and kg
	minMass       = 1e-9 // kg
)

func (s *settings) check() error {
	return cmp.Or(
		within("the radius", s.Radius, 1e-3, maxLength), within("the height", s.Height, 2*s.Radius, 2*maxLength),
		within("the step height", s.StepHeight, 0, 2*maxLength), within("the step down", s.StepDown, 0, 2*maxLength),
		within("the slope limit", s.MaxSlope, 0, 1.5), within("the gravity", s.Gravity, -maxSpeed, maxSpeed),
		within("the mass", s.Mass, 0, maxForce), within("the strength", s.Strength, 0, maxForce),
		within("the volume", s.Volume, 0, maxForce), within("the height of the shape's origin", s.Origin, -maxCoordinate, maxCoordinate),
		within("the length of up", float64(s.Up.Len()), 0.999, 1.001),
	)
}

func within(name string, x, low, high float64) error {
	if x >= low && x <= high {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, and has to be from %v to %v", core.ErrInvalid, name, x, low, high)
}

func each(name string, v mgl64.Vec3, limit float64) error {
	for _, x := range v {
		if !(math.Abs(x) <= limit) {
			return fmt.Errorf("%w: %s is %v, and each part has to be from %v to %v", core.ErrInvalid, name, [3]float64(v), -limit, limit)
		}
	}
	return nil
}

// direction returns v at unit length. One that has it already keeps its bits.
func direction(name string, v mgl64.Vec3) (math32.Vec3, error) {
	unit := math32.Narrow(v)
	if math32.Abs(unit.Dot(unit)-1) > 5e-7 {
		unit = unit.UnitOr(math32.Vec3{})
	}
	if unit == (math32.Vec3{}) {
		return unit, fmt.Errorf("%w: %s is %v, which has no direction", core.ErrInvalid, name, [3]float64(v))
	}
	return unit, each(name, v, maxCoordinate)
}
