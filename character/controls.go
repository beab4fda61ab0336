package character

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Walk sets the velocity, in m/s over the ground, at which the character tries to go until it is told otherwise. It
// steers in the air too. The part along its up is ignored.
func (c *Character) Walk(velocity mgl64.Vec3) error {
	if err := each("the velocity", velocity, maxSpeed); err != nil {
		return err
	}
	if c.endScript(); math32.Narrow(velocity) != c.Pace {
		c.Pace, c.planned = math32.Narrow(velocity), false
	}
	return nil
}

// Walking returns the velocity at which the character tries to go.
func (c *Character) Walking() mgl64.Vec3 { return math32.Widen(c.Pace) }

// Jump has the character leave the ground at so many m/s in the next tick, if it is on the ground then.
func (c *Character) Jump(speed float64) error {
	err := within("the speed", speed, 0, maxSpeed)
	if err == nil && float32(speed) != c.Leap {
		c.Leap = float32(speed)
		c.stir()
	}
	return err
}

// SetVelocity sets the velocity that the character has apart from walking, in m/s in the world, as for a knock-back. It
// leaves the ground if that is upwards. Once it is on the ground, friction brakes it.
func (c *Character) SetVelocity(velocity mgl64.Vec3) error {
	if err := each("the velocity", velocity, maxSpeed); err != nil {
		return err
	}
	m, up := c.now(), c.Settings.Up
	relative := math32.Narrow(velocity).Sub(m.GroundVelocity)
	rise := relative.Dot(up)
	m.Drift, m.Slide, m.Thrown = m.GroundVelocity.AddScaled(up, rise), relative.AddScaled(up, -rise), true
	if rise > grazing*relative.Len() {
		m.leaveGround()
	}
	c.stir()
	return nil
}

// SetUp changes which way is up, and turns the character about its feet. It is cheap enough for every tick, as on a small
// planet, where [Def.Gravity] should be set too.
func (c *Character) SetUp(up mgl64.Vec3) error {
	unit, err := direction("up", up)
	if err == nil && unit != c.Settings.Up {
		c.lean(unit)
		c.Settings.Up = unit
		c.figure = c.Settings.figure()
		c.stir()
	}
	return err
}

// Face turns the character about its up, towards a direction. That turns a [Def.Shape], which moves aside in the next tick
// if it has to. Ground that turns does the same. A direction along its up changes nothing.
func (c *Character) Face(towards mgl64.Vec3) error {
	if err := each("the direction", towards, maxCoordinate); err != nil {
		return err
	}
	local := c.axes.ApplyTransposed(math32.Narrow(towards).UnitOr(math32.Vec3{}))
	if heading := flat(local); heading.Len() > grazing {
		rotation := c.upright.Mul(arc(math32.Vec3{Z: 1}, heading.UnitOr(heading), math32.Vec3{Y: 1}))
		if m := c.now(); rotation != m.Rotation {
			m.Rotation = rotation
			c.stir()
		}
	}
	return nil
}

// Facing returns the unit vector along which the character faces.
func (c *Character) Facing() mgl64.Vec3 {
	return math32.Widen(c.now().Rotation.Rotate(math32.Vec3{Z: 1}))
}

// Teleport puts the character's feet somewhere, at rest, without passing what lies between.
func (c *Character) Teleport(w *core.World, position mgl64.Vec3) error {
	m := c.now()
	err := w.SetPose(c.Body(), core.Pose{Position: c.centre(position), Rotation: math32.WidenQuat(m.Rotation)})
	if err != nil {
		return err
	}
	_ = w.SetVelocity(c.Body(), mgl64.Vec3{}, mgl64.Vec3{}) // only a static body refuses, and that is at rest
	m.motion = motion{Position: position, Centre: c.centre(position), Rotation: m.Rotation}
	c.stir()
	return nil
}
