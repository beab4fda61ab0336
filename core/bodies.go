package core

import (
	"fmt"
	"iter"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/broadphase"
	"github.com/skerry-physics/skerry/internal/catalog"
	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/predict"
	"github.com/skerry-physics/skerry/internal/state"
)

// density, in kg/m³, gives the mass of a body that has none set.
const density = 1000

// checkedBody is a body's records, made from a definition that has passed every check.
type checkedBody struct {
	body     state.Body
	mass     state.Mass
	shape    catalog.Key
	rotation geom.Quat
}

func (c *checker) body(def *BodyDef) (b checkedBody) {
	b.shape.Handle = (*collider.Handle)(def.Shape)
	shape := collider.Of(b.shape.Handle)
	if c.require(shape != nil, "a body needs a shape"); c.err != nil {
		return b
	}
	c.require(def.Motion <= Static, "the motion is none of Dynamic, Kinematic and Static")
	c.require(shape.Solid || def.Motion != Dynamic, "a body with a mesh, height field or plane cannot be dynamic")
	c.vector("position", def.Position, maxCoordinate)
	b.rotation = c.rotation("rotation", def.Rotation)
	c.vector("linear velocity", def.LinearVelocity, maxSpeed)
	c.vector("angular velocity", def.AngularVelocity, maxSpeed)

	b.body = state.Body{Type: state.Dynamic + state.Type(def.Motion), Group: 1, Mask: ^uint32(0), User: def.User}
	b.body.Material = collider.Material{
		Friction:    float32(c.optional("friction", def.Friction, 0.5, 0, maxFactor)),
		Restitution: float32(c.number("restitution", def.Restitution, 0, 1)),
	}
	if def.Filter != nil {
		b.body.Group, b.body.Mask = def.Filter.Group, def.Filter.Mask
	}
	if def.CCD {
		b.body.Flags |= state.CCD
	}
	if def.NeverSleep {
		b.body.Flags |= state.NeverSleep
	}
	c.mass(def, shape, &b)
	return b
}

func (c *checker) mass(def *BodyDef, shape *collider.Shape, b *checkedBody) {
	mass, moments := def.Mass, mgl64.Vec3{1, 1, 1}
	b.mass.Axes = geom.Identity()
	switch {
	case mass != 0:
	case shape.Solid:
		mass = shape.Volume * density
	default:
		mass = 1
	}
	if def.Mass != 0 || def.Motion == Dynamic {
		mass = c.number("mass", mass, minMass, maxMass)
	}
	if given := def.MassProperties; shape.Solid && given != nil {
		b.shape.Centre = c.vector("centre of mass", given.Centre, maxFactor)
		moments, b.mass.Axes = c.components("moments of inertia", given.Moments, minMass*minMass, maxForce), c.rotation("principal axes", given.Axes)
	} else if shape.Solid {
		b.shape.Centre, b.mass.Axes = shape.Centre, shape.Axes
		moments = mgl64.Vec3{shape.Moments[0] * mass, shape.Moments[1] * mass, shape.Moments[2] * mass}
	}
	factor := func(name string, given *mgl64.Vec3) geom.Vec3 {
		if given == nil {
			return geom.Splat(1)
		}
		return narrowed(c.components(name, *given, 0, maxFactor))
	}
	turn := factor("angular factor", def.AngularFactor)
	b.body.Mass = mass
	b.mass.InvMass = factor("linear factor", def.LinearFactor).Scale(float32(1 / mass))
	b.mass.Weight = float32(mass * c.optional("gravity scale", def.GravityScale, 1, -maxFactor, maxFactor))
	b.mass.InvInertia = narrowed(mgl64.Vec3{1 / moments[0], 1 / moments[1], 1 / moments[2]})
	b.mass.TurnFactor = geom.V(geom.Sqrt(turn.X), geom.Sqrt(turn.Y), geom.Sqrt(turn.Z))
	b.mass.LinearDamping = float32(c.number("linear damping", def.LinearDamping, 0, maxFactor))
	b.mass.AngularDamping = float32(c.number("angular damping", def.AngularDamping, 0, maxFactor))
	if def.Motion != Dynamic {
		b.mass = state.Mass{Axes: b.mass.Axes}
	}
}

// AddBody adds a body. A static one ignores the velocities in def.
func (w *World) AddBody(def BodyDef) (BodyID, error) {
	var c checker
	checked := c.body(&def)
	if c.err != nil {
		return BodyID{}, c.err
	}
	slot := w.data.NewBody()
	body, vacant := &w.data.Bodies[slot], w.data.Bodies[slot]
	*body = checked.body
	body.Generation, body.FirstJoint, body.Load, body.Target = vacant.Generation, state.None, state.None, state.None
	w.data.Mass[slot] = checked.mass
	w.giveShape(slot, checked.shape)
	w.place(slot, def.Position, checked.rotation)

	m := &w.data.Motion[slot]
	asleep := def.Asleep && def.Motion == Dynamic && w.settings.sleep.Enabled && !def.NeverSleep
	if def.Motion != Static && !asleep {
		m.Linear, m.Angular = narrowed(def.LinearVelocity), narrowed(def.AngularVelocity)
		w.data.SetAwake(slot, true)
	}
	w.data.Bounds[slot].Box = w.restingBox(slot)
	w.enrol(slot)
	return w.idOf(slot), nil
}

func (w *World) giveShape(slot int32, key catalog.Key) {
	body := &w.data.Bodies[slot]
	body.Shape = w.data.Shapes.Acquire(key)
	entry := w.data.ShapeOf(slot)
	body.Radius = entry.Radius
	w.data.Extent[slot], w.data.Bounds[slot].Reach = entry.Extent, entry.Reach
}

func (w *World) restingBox(slot int32) geom.Box {
	return predict.Resting(&w.data.Motion[slot], &w.data.Extent[slot]).Grow(w.data.Extent[slot].Margin)
}

// enrol tells the stages of a body that is in the state.
func (w *World) enrol(slot int32) {
	w.broad.Add(slot, w.data.Bounds[slot].Box, w.classOf(slot))
	w.islands.Know(slot)
	w.bodies++
	w.countBouncy(slot, 1)
}

func (w *World) countBouncy(slot int32, by int) {
	if w.data.Bodies[slot].Material.Restitution > 0 || w.data.ShapeOf(slot).Bouncy {
		w.bouncy += by
	}
}

func (w *World) classOf(slot int32) broadphase.Class {
	switch {
	case w.data.Awake.Has(slot):
		return broadphase.Moving
	case w.data.Bodies[slot].Type == state.Static:
		return broadphase.Static
	}
	return broadphase.Sleeping
}

// RemoveBody removes a body and its joints, and wakes what touched it or was joined to it.
func (w *World) RemoveBody(id BodyID) error {
	slot, err := w.slotOf(id)
	if err != nil {
		return err
	}
	w.separate(slot, w.wakeNeighbours(slot))
	for joint := range w.data.JointsOf(slot) {
		w.removeJoint(joint)
	}
	w.dropLoad(slot)
	w.dropTarget(slot)
	w.forgetPose(slot)
	w.broad.Remove(slot)
	w.bodies--
	w.countBouncy(slot, -1)
	w.data.Shapes.Release(w.data.Bodies[slot].Shape)
	w.islands.Disturb(slot)
	w.data.FreeBody(slot)
	w.islands.Know(slot)
	return nil
}

// separate destroys those of a body's contacts that are listed.
func (w *World) separate(slot int32, contacts []int32) {
	for _, id := range contacts {
		if link := &w.data.Links[id]; link.A != link.B {
			w.narrow.Separate(slot, link.Other(slot))
		}
	}
}

func (w *World) idOf(slot int32) BodyID {
	if slot == state.Ground {
		return BodyID{}
	}
	return BodyID{uint32(slot), w.data.Bodies[slot].Generation}
}

// HasBody reports whether id names a body of the world.
func (w *World) HasBody(id BodyID) bool {
	if id.slot == state.Ground || uint64(id.slot) >= uint64(len(w.data.Bodies)) {
		return false
	}
	body := &w.data.Bodies[id.slot]
	return body.Generation == id.generation && body.Type != state.Vacant
}

func (w *World) slotOf(id BodyID) (int32, error) {
	if !w.HasBody(id) {
		return 0, fmt.Errorf("%w: there is no body %v", ErrStale, id)
	}
	return int32(id.slot), nil
}

// String returns the handle's slot and generation, as in "12.1".
func (id BodyID) String() string { return fmt.Sprintf("%d.%d", id.slot, id.generation) }

// Bodies yields every body. Until one is removed, that is in the order in which they were added.
func (w *World) Bodies() iter.Seq[BodyID] {
	return func(yield func(BodyID) bool) {
		for slot := int32(state.Ground + 1); int(slot) < len(w.data.Bodies); slot++ {
			if w.data.Bodies[slot].Type != state.Vacant && !yield(w.idOf(slot)) {
				return
			}
		}
	}
}

// BodyUser returns the number that the body was given in [BodyDef].
func (w *World) BodyUser(id BodyID) (uint64, error) {
	slot, err := w.slotOf(id)
	return w.data.Bodies[slot].User, err
}

func (w *World) setFlag(slot int32, flag state.Flags, on bool) {
	if w.data.Bodies[slot].Flags &^= flag; on {
		w.data.Bodies[slot].Flags |= flag
	}
}
