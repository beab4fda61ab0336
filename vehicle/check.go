package vehicle

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
)

// The ranges of input, which keep float32 arithmetic clear of overflow.
const (
	least     = 1e-6
	maxLength = 1e4  // m
	maxForce  = 1e12 // N, N/m, N·s/m, N·m and kg·m²
	maxFactor = 1e6  // also rad/s and s
	maxRatio  = 1e4
	maxSpeed  = 1e7 // m/s

	maxWheels = 1024
	maxPoints = 1024 // of a curve, and gears
	maxLegs   = 1 << 20
)

// checker keeps the first fault in a run of checks.
type checker struct{ err error }

func (c *checker) require(holds bool, complaint string) {
	if !holds && c.err == nil {
		c.err = fmt.Errorf("%w: %s", core.ErrInvalid, complaint)
	}
}

func (c *checker) within(name string, x, low, high float64) {
	if !(x >= low && x <= high) {
		c.require(false, fmt.Sprintf("%s is %v, and has to be from %v to %v", name, x, low, high))
	}
}

// orZero is within, for a number that is zero for its default.
func (c *checker) orZero(name string, x, low, high float64) {
	if x != 0 {
		c.within(name, x, low, high)
	}
}

func (c *checker) vector(name string, v mgl64.Vec3) {
	for i, x := range v {
		if !(math.Abs(x) <= maxLength) {
			c.within(name+"'s "+"xyz"[i:i+1], x, -maxLength, maxLength)
		}
	}
}

// each checks the items of a list, and names the one at fault.
func each[T any](c *checker, name string, list []T, most int, check func(*T)) {
	c.within("the number of "+name+"s", float64(len(list)), 0, float64(most))
	for i := 0; i < len(list) && c.err == nil; i++ {
		if check(&list[i]); c.err != nil {
			c.err = fmt.Errorf("%s %d: %w", name, i, c.err)
		}
	}
}

// Check reports what [New] would find wrong with a definition, apart from its chassis.
func (d *Def) Check() error {
	var c checker
	c.require(len(d.Wheels) > 0, "a vehicle needs a wheel")
	each(&c, "wheel", d.Wheels, maxWheels, c.wheel)
	c.drivetrain(d)
	each(&c, "anti-roll bar", d.AntiRollBars, maxWheels, func(bar *AntiRollBar) {
		c.wheelOf(d, bar.Left)
		c.wheelOf(d, bar.Right)
		c.require(bar.Left != bar.Right, "it needs two different wheels")
		c.within("the stiffness", bar.Stiffness, 0, maxForce)
	})
	c.within("the most tilt", d.MaxTilt, 0, math.Pi)
	c.within("the most lean", d.MaxLean, 0, 1.2)
	c.within("the most slope", d.MaxSlope, 0, 1.55)
	each(&c, "leg", d.Script, maxLegs, func(leg *Leg) {
		c.within("its length in seconds", leg.Seconds, 0, math.MaxFloat32)
		c.controls(d, &leg.Controls)
	})
	return c.err
}

// CheckControls reports what [Vehicle.SetControls] would find wrong with controls.
func (d *Def) CheckControls(controls Controls) error {
	var c checker
	c.controls(d, &controls)
	return c.err
}

func (c *checker) wheel(d *WheelDef) {
	c.vector("the mount", d.Mount)
	c.within("the radius", d.Radius, least, maxLength)
	c.within("the travel", d.Travel, least, maxLength)
	c.within("the stiffness", d.Stiffness, least, maxForce)
	c.within("the damping", d.Damping, 0, maxForce)
	c.within("the grip", d.Grip, 0, maxFactor)
	c.within("the share of steering", d.Steering, -2, 2)
	c.within("the share of drive", d.Drive, -1, 1)
	c.within("the share of brake", d.Brake, 0, 1)
	c.within("the share of handbrake", d.Handbrake, 0, 1)
	c.orZero("the width", d.Width, least, maxLength)
	c.require(!d.Sphere || d.Width <= 2*d.Radius, "a sphere's width has to be at most twice the radius")
	c.orZero("the inertia", d.Inertia, float64(d.Radius*d.Radius)*1e-9, float64(d.Radius*d.Radius)*maxForce)
	c.within("the spin damping", d.SpinDamping, 0, maxFactor)
	c.within("the preload", d.Preload, 0, maxForce)
	c.vector("the strut", d.Strut)
	c.vector("the steering axis", d.SteeringAxis)
	c.vector("the axle", d.Axle)
	c.require(direction(d.Strut, up).Cross(direction(d.Axle, left)).Len() > 0.5, "the axle has to be at least 30° from the strut")
	if d.ForcePoint != nil {
		c.vector("the force point", *d.ForcePoint)
	}
	if d.Tyre != nil {
		c.tyre("along", d.Tyre.Along)
		c.tyre("across", d.Tyre.Across)
	}
}

func (c *checker) curve(name string, curve Curve, mostY float64) {
	c.require(len(curve) > 0, name+" needs a point")
	last := -1.0
	each(c, name+"'s point", curve, maxPoints, func(p *[2]float64) {
		c.within("x", p[0], 0, maxFactor)
		c.within("y", p[1], 0, mostY)
		c.require(float32(p[0]) > float32(last), "x has to be more than that of the point before")
		last = p[0]
	})
}

func (c *checker) tyre(name string, curve Curve) {
	name = "the tyre's curve " + name
	if c.curve(name, curve, 1e3); c.err != nil {
		return
	}
	if curve[0] == [2]float64{} {
		curve = curve[1:]
	}
	c.require(len(curve) > 0 && min(curve[0][0], curve[0][1]) >= least, name+" has to rise from (0, 0)")
}

func (c *checker) wheelOf(d *Def, index int) bool {
	if index < 0 || index >= len(d.Wheels) {
		c.require(false, fmt.Sprintf("there is no wheel %d: they run from 0 to %d", index, len(d.Wheels)-1))
	}
	return c.err == nil
}

func (c *checker) drivetrain(d *Def) {
	taken := map[int]bool{}
	take := func(index int) bool {
		c.require(!taken[index], fmt.Sprintf("wheel %d is already in a differential or a track", index))
		taken[index] = true
		return c.wheelOf(d, index)
	}
	each(c, "differential", d.Differentials, maxWheels, func(axle *Differential) {
		if take(axle.Left) && (axle.Right == axle.Left || take(axle.Right)) {
			c.require(d.Wheels[axle.Left].Inertia > 0 && d.Wheels[axle.Right].Inertia > 0, "its wheels need an inertia")
		}
		c.orZero("the ratio", axle.Ratio, 1/maxRatio, maxRatio)
		c.orZero("the share", axle.Share, 1/maxRatio, maxRatio)
		c.orZero("the split", axle.Split, 0.001, 0.999)
		c.orZero("the bias", axle.Bias, 1, maxFactor)
	})
	c.orZero("the centre bias", d.CentreBias, 1, maxFactor)
	if t := d.Tracks; t != nil {
		c.require(len(t.Left) > 0 && len(t.Right) > 0, "each track needs a wheel")
		each(c, "track's wheel", t.Left, maxWheels, func(index *int) { take(*index) })
		each(c, "track's wheel", t.Right, maxWheels, func(index *int) { take(*index) })
		c.within("the mass of a track", t.Mass, least, maxForce)
		c.orZero("the tracks' ratio", t.Ratio, 1/maxRatio, maxRatio)
	}
	if d.Engine == nil {
		g := &d.Gearbox
		unused := len(g.Forward)+len(g.Reverse) == 0 && !g.Manual && [...]float64{g.ClutchTorque, g.ShiftUp, g.ShiftDown, g.ShiftTime, g.ClutchTime, g.Wait} == [6]float64{}
		c.require(len(d.Differentials) == 0 && unused, "differentials and a gearbox need an engine")
		return
	}
	c.require((len(d.Differentials) > 0) != (d.Tracks != nil), "an engine drives either differentials or tracks")
	c.engine(d.Engine)
	c.gearbox(&d.Gearbox, d.Engine)
}

func (c *checker) engine(e *Engine) {
	c.curve("the torque curve", e.Torque, maxForce)
	c.within("the engine's most torque", e.Torque.peak()[1], 1e-9, maxForce)
	c.within("the engine's most speed", e.MaxSpeed, 1e-3, maxFactor)
	c.within("the idle speed", e.IdleSpeed, 0, 0.99*e.MaxSpeed)
	c.orZero("the engine's inertia", e.Inertia, 1e-15, maxForce)
	if e.Friction != nil {
		c.within("the engine's friction", *e.Friction, 0, maxForce)
	}
}

func (c *checker) gearbox(g *Gearbox, e *Engine) {
	for i, ratios := range [][]float64{g.Forward, g.Reverse} {
		last := math.Inf(1)
		each(c, []string{"forward gear", "reverse gear"}[i], ratios, maxPoints, func(ratio *float64) {
			c.within("the ratio", *ratio, 1/maxRatio, maxRatio)
			c.require(*ratio < last, "the ratio has to be less than that of the gear before")
			last = *ratio
		})
	}
	c.within("the clutch's torque", g.ClutchTorque, 0, maxForce)
	c.orZero("the speed of shifting up", g.ShiftUp, e.IdleSpeed, 0.99*e.MaxSpeed)
	c.within("the speed of shifting down", g.ShiftDown, 0, g.shiftUp(e))
	c.within("the shift time", g.ShiftTime, 0, maxFactor)
	c.within("the clutch time", g.ClutchTime, 0, maxFactor)
	c.within("the wait between shifts", g.Wait, 0, maxFactor)
}

// controls also refuses those that a vehicle has nothing to answer with.
func (c *checker) controls(d *Def, given *Controls) {
	c.within("the steering angle", given.Steering, -math.Pi, math.Pi)
	c.within("the drive", given.Drive, -maxForce, maxForce)
	c.within("the brake", given.Brake, 0, maxForce)
	c.within("the handbrake", given.Handbrake, 0, maxForce)
	c.within("the throttle", given.Throttle, -1, 1)
	c.within("the clutch", given.Clutch, 0, 1)
	c.within("the turn", given.Turn, -1, 1)
	c.require(given.Throttle == 0 || d.Engine != nil, "a throttle needs an engine; without one, use the drive")
	c.require(given.Turn == 0 || d.Tracks != nil, "a turn needs tracks; without them, use the steering")
	c.require(given.Gear == 0 && given.Clutch == 0 || d.Gearbox.Manual, "a gear and a clutch need a manual gearbox")
	c.require(given.Throttle >= 0 || !d.Gearbox.Manual, "a manual gearbox reverses by its gear, and not by the throttle")
	c.gear(d, given.Gear)
}

func (c *checker) gear(d *Def, gear int) {
	c.within("the gear", float64(gear), -float64(max(len(d.Gearbox.Reverse), 1)), float64(max(len(d.Gearbox.Forward), 1)))
}
