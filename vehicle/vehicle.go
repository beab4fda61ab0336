// Package vehicle is a raycast vehicle: one dynamic body, carried by wheels that are each a ray, a spring and a patch
// of grip. It gives the same bits on every CPU.
package vehicle

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
)

// Def describes a vehicle. In the frame of the chassis's shape, up is +Y, forward is +Z and left is +X.
type Def struct {
	Chassis core.BodyID // a dynamic body; its collision mask and gravity scale are read once, by New
	Wheels  []WheelDef
}

// WheelDef describes a wheel, which has no mass.
type WheelDef struct {
	Mount  mgl64.Vec3 // where its centre is at full compression, in the frame of the chassis's shape
	Radius float64    // m
	Travel float64    // m from there down to where the spring is slack

	Stiffness float64 // N/m
	Damping   float64 // N·s/m
	Grip      float64 // times the ground's friction gives μ; zero means 1

	// How much of each of the Controls reaches this wheel. Drive and Steering may be negative.
	Steering, Drive, Brake, Handbrake float64
}

// Controls is what the driver does. A force is what the tyres pass to the ground as long as they grip.
type Controls struct {
	Steering         float64 // rad, to the left
	Drive            float64 // N, forwards
	Brake, Handbrake float64 // N, not negative
}

// Wheel is the state of a wheel after the last tick.
type Wheel struct {
	Pose   core.Pose // in the world; the axle is along X
	Length float64   // m from the mount down to the centre
	Angle  float64   // rad that it has rolled, from −π to π
	Spin   float64   // rad/s

	Ground        core.BodyID // zero in the air
	Point, Normal mgl64.Vec3  // where it meets the ground
	Load          float64     // N along the normal
	Skidding      bool        // the tyre is at the limit of its grip
}

// Vehicle is a [core.Action]. It rests while its chassis is asleep, disabled, not dynamic or removed.
// [core.World.RemoveAction] ends it.
//
// It is part of its world: change it only where the world may be changed. Between such calls, any number of goroutines
// may read it.
type Vehicle struct {
	header header
	wheels []wheel
	spare  []wheel // for UnmarshalBinary to fill
	tyres  []tyre  // scratch
}

// header and wheel hold all that a vehicle is. Their fields are exported for encoding/binary.
type header struct {
	Version      uint8
	Chassis      uint64
	Mask         uint32
	GravityScale float64
	Controls     Controls
	Wheels       uint32
}

type wheel struct {
	Def                       WheelDef
	Pose                      core.Pose
	Length, Angle, Spin, Load float64
	Ground                    uint64
	Point, Normal             mgl64.Vec3
	Skidding                  bool
}

// New makes a vehicle of a body, and adds it to the world's actions. Errors wrap those of package core.
func New(w *core.World, def Def) (*Vehicle, error) {
	chassis, err := w.Body(def.Chassis)
	if err != nil {
		return nil, fmt.Errorf("the chassis: %w", err)
	}
	if chassis.Motion != core.Dynamic {
		return nil, fmt.Errorf("%w: the chassis has to be dynamic", core.ErrInvalid)
	}
	v := &Vehicle{header: header{Version: version, Chassis: def.Chassis.Uint64(), Mask: math.MaxUint32, GravityScale: 1, Wheels: uint32(len(def.Wheels))}}
	if chassis.Filter != nil {
		v.header.Mask = chassis.Filter.Mask
	}
	if chassis.GravityScale != nil {
		v.header.GravityScale = *chassis.GravityScale
	}
	for _, given := range def.Wheels {
		given.Grip = cmp.Or(given.Grip, 1)
		v.wheels = append(v.wheels, wheel{Def: given, Length: given.Travel})
	}
	if err := v.check(); err != nil {
		return nil, err
	}
	for i := range v.wheels {
		v.wheels[i].place(core.Pose{Position: chassis.Position, Rotation: chassis.Rotation}, 0)
	}
	return v, w.AddAction(v)
}

// Chassis returns the vehicle's body.
func (v *Vehicle) Chassis() core.BodyID { return core.BodyIDFromUint64(v.header.Chassis) }

// Controls returns what was last set.
func (v *Vehicle) Controls() Controls { return v.header.Controls }

// SetControls replaces the controls, which hold until they are set again.
func (v *Vehicle) SetControls(controls Controls) error {
	err := controls.check()
	if err == nil {
		v.header.Controls = controls
	}
	return err
}

// Wheels appends the state of each wheel to list, in the order of [Def].
func (v *Vehicle) Wheels(list []Wheel) []Wheel {
	for i := range v.wheels {
		w := &v.wheels[i]
		list = append(list, Wheel{w.Pose, w.Length, w.Angle, w.Spin, core.BodyIDFromUint64(w.Ground), w.Point, w.Normal, w.Load, w.Skidding})
	}
	return list
}

// The ranges of input, which keep float32 arithmetic clear of overflow.
const (
	maxLength = 1e4  // m
	maxForce  = 1e12 // N, N/m and N·s/m
	maxFactor = 1e6
)

func within(name string, x, low, high float64) error {
	if x >= low && x <= high {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, and has to be from %v to %v", core.ErrInvalid, name, x, low, high)
}

func (c Controls) check() error {
	return cmp.Or(
		within("the steering angle", c.Steering, -math.Pi, math.Pi), within("the drive", c.Drive, -maxForce, maxForce),
		within("the brake", c.Brake, 0, maxForce), within("the handbrake", c.Handbrake, 0, maxForce),
	)
}

func (v *Vehicle) check() error {
	if len(v.wheels) == 0 {
		return fmt.Errorf("%w: a vehicle needs a wheel", core.ErrInvalid)
	}
	for i := range v.wheels {
		w, d := &v.wheels[i], &v.wheels[i].Def
		if err := cmp.Or(
			within("the mount's x", d.Mount[0], -maxLength, maxLength), within("the mount's y", d.Mount[1], -maxLength, maxLength),
			within("the mount's z", d.Mount[2], -maxLength, maxLength),
			within("the radius", d.Radius, 1e-6, maxLength), within("the travel", d.Travel, 1e-6, maxLength),
			within("the stiffness", d.Stiffness, 1e-6, maxForce), within("the damping", d.Damping, 0, maxForce), within("the grip", d.Grip, 0, maxFactor),
			within("the share of steering", d.Steering, -2, 2), within("the share of drive", d.Drive, -1, 1),
			within("the share of brake", d.Brake, 0, 1), within("the share of handbrake", d.Handbrake, 0, 1),
			within("the angle", w.Angle, -math.Pi, math.Pi), within("the spin", w.Spin, -math.MaxFloat32, math.MaxFloat32),
		); err != nil {
			return fmt.Errorf("wheel %d: %w", i, err)
		}
	}
	return cmp.Or(v.header.Controls.check(), within("the gravity scale", v.header.GravityScale, -maxFactor, maxFactor))
}
