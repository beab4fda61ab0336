package vehicle

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
)

// Snapshots hold a definition by the names of its fields, so renaming one takes a new version in binary.go.

// Def describes a vehicle. In the frame of the chassis's shape, up is +Y, forward is +Z and left is +X. Wheels are named
// by their places in Wheels.
type Def struct {
	Chassis core.BodyID // a dynamic body
	Wheels  []WheelDef

	// An engine drives either differentials or tracks. Without one, there is only [Controls.Drive].
	Engine        *Engine
	Gearbox       Gearbox
	Differentials []Differential
	CentreBias    float64 // as [Differential.Bias], between the differentials
	Tracks        *Tracks

	AntiRollBars []AntiRollBar
	// MaxTilt is the rad from upright past which the chassis cannot pitch or roll; zero lets it turn over.
	MaxTilt float64
	// MaxLean makes a motorcycle: it balances, leans into turns by at most so many rad, and steers no more than that allows.
	MaxLean float64
	// MaxSlope is the rad from a strut past which a surface is a wall, and carries no wheel; zero means 75°.
	MaxSlope float64

	// Script sets the controls, leg after leg, until [Vehicle.SetControls] takes over. The last leg's stay, unless it repeats.
	Script []Leg
	Repeat bool
}

// WheelDef describes a wheel. Its weight is the chassis's.
type WheelDef struct {
	Mount  mgl64.Vec3 // where its centre is at full compression, in the frame of the chassis's shape
	Radius float64    // m
	Travel float64    // m from there down to full droop

	Stiffness float64 // N/m
	Damping   float64 // N·s/m
	Grip      float64 // times the ground's friction gives μ; zero means 1

	// How much of each of the Controls reaches this wheel. Drive and Steering may be negative.
	Steering, Drive, Brake, Handbrake float64

	Width       float64 // m of a cylinder; zero makes the wheel a ray
	Sphere      bool    // it is cast as a ball: as wide as Width and at its lowest point, or without a width of its own radius
	Inertia     float64 // kg·m² about the axle; a wheel that an engine drives needs some
	SpinDamping float64 // 1/s
	Preload     float64 // N of the spring at full droop
	Tyre        *Tyre   // nil for one that keeps all its grip as it slides

	// These are in the chassis's frame too.
	Strut        mgl64.Vec3  // from the wheel up to the mount; zero means +Y
	SteeringAxis mgl64.Vec3  // upwards, which gives caster; zero means +Y
	Axle         mgl64.Vec3  // to the left, which gives camber and toe; zero means +X
	ForcePoint   *mgl64.Vec3 // where its forces act; nil means where it touches the ground
}

// Curve is points (x, y) with rising x, joined by straight lines. It is level beyond the last.
type Curve [][2]float64

// Tyre gives the share of μ that a tyre has at each slip. Both curves start from (0, 0), which need not be listed.
type Tyre struct {
	Along  Curve // by the slip ratio: the tread's speed less the ground's, over the ground's
	Across Curve // by the slip angle, in rad
}

// RoadTyre returns a tyre that grips best at a slip ratio of 0.1 or an angle of 7°, and keeps four fifths of that in a slide.
func RoadTyre() *Tyre {
	return &Tyre{Along: Curve{{0.04, 0.75}, {0.1, 1}, {0.5, 0.8}}, Across: Curve{{0.045, 0.75}, {0.12, 1}, {0.6, 0.8}}}
}

// Engine describes an engine, which never stalls.
type Engine struct {
	Torque    Curve    // N·m at full throttle, by rad/s; one point makes it flat
	IdleSpeed float64  // rad/s; zero for an electric motor
	MaxSpeed  float64  // rad/s at which a limiter cuts it
	Inertia   float64  // kg·m²; zero means what its most torque takes to MaxSpeed in 0.5 s
	Friction  *float64 // N·m of braking at MaxSpeed with no throttle; nil means 15% of its most torque
}

// Gearbox describes a gearbox and its clutch. The zero value has one gear of 1 each way.
type Gearbox struct {
	Forward []float64 // turns of the engine for one of the output, falling
	Reverse []float64 // likewise, and positive; none means the first forward one
	Manual  bool      // [Controls.Gear] and [Controls.Clutch] work it

	ClutchTorque float64 // N·m at which the clutch slips; zero means twice the engine's most

	// An automatic one goes by the rad/s that the engine would have if the tyres did not slip.
	ShiftUp    float64 // zero means 85% of the engine's MaxSpeed
	ShiftDown  float64 // zero means half of ShiftUp
	ShiftTime  float64 // s without drive
	ClutchTime float64 // s in which the clutch then closes
	Wait       float64 // s after that without another shift
}

// Differential shares the gearbox's torque between two wheels. Naming one twice drives it alone.
type Differential struct {
	Left, Right int

	Ratio float64 // turns of the gearbox's output for one of the wheels; zero means 1
	Share float64 // of the torque, relative to the other differentials'; zero means 1
	Split float64 // the left wheel's share of that; zero means half
	// Bias limits slip: the slower wheel can take so many times the torque of the faster. Zero means 1, which is open,
	// and a thousand is as good as locked.
	Bias float64
}

// Tracks describes two tracks. All the wheels in one have its speed, and their shares of drive and brake add up.
type Tracks struct {
	Left  []int // the first of each is its sprocket
	Right []int
	Mass  float64 // kg that move round with each, besides its wheels' inertia
	Ratio float64 // turns of the gearbox's output for one of the sprockets; zero means 1
}

// AntiRollBar is a spring that resists a difference between two wheels' compressions.
type AntiRollBar struct {
	Left, Right int
	Stiffness   float64 // N at each wheel, for each m of difference
}

// Leg is a stretch of a script.
type Leg struct {
	Seconds float64
	Controls
}

// Controls is what the driver does. A force is what the tyres pass to the ground as long as they grip.
type Controls struct {
	Steering  float64 // rad, to the left
	Drive     float64 // N, forwards, with or without an engine
	Brake     float64 // N, not negative
	Handbrake float64 // likewise

	Throttle float64 // up to 1; an automatic gearbox reverses below zero, down to −1
	Gear     int     // of a manual gearbox: from 1 forwards, from −1 backwards, and 0 for neutral
	Clutch   float64 // its pedal, from 0 to 1 where nothing is driven
	// Turn slows the left track, or below zero the right one. At 0.5 that track stops, and at 1 the vehicle pivots.
	Turn float64
}
