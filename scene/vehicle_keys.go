package scene

import (
	"math"
	"slices"
	"strconv"

	"github.com/skerry-physics/skerry/vehicle"
)

// These tables hold the keys of a vehicle. Package vehicle checks the rest of what their values may be.

// maxVehicleParts bounds a vehicle's wheels, gears and the like, and the points of a curve.
const maxVehicleParts = 1024

var vehicleCodec = object(fields[Vehicle]{
	required(key("chassis", whole(0, maxBodies-1), func(v *Vehicle) *int { return &v.Chassis })),
	required(key("wheels", listOf(wheelCodec, maxVehicleParts), func(v *Vehicle) *[]vehicle.WheelDef { return &v.Def.Wheels })),
	key("engine", optional(engineCodec), func(v *Vehicle) **vehicle.Engine { return &v.Def.Engine }),
	key("gearbox", gearboxCodec, func(v *Vehicle) *vehicle.Gearbox { return &v.Def.Gearbox }),
	key("differentials", listOf(differentialCodec, maxVehicleParts), func(v *Vehicle) *[]vehicle.Differential { return &v.Def.Differentials }),
	key("centreBias", positive, func(v *Vehicle) *float64 { return &v.Def.CentreBias }),
	key("tracks", optional(tracksCodec), func(v *Vehicle) **vehicle.Tracks { return &v.Def.Tracks }),
	key("antiRollBars", listOf(antiRollBarCodec, maxVehicleParts), func(v *Vehicle) *[]vehicle.AntiRollBar { return &v.Def.AntiRollBars }),
	key("maxTilt", nonNegative, func(v *Vehicle) *float64 { return &v.Def.MaxTilt }),
	key("maxLean", nonNegative, func(v *Vehicle) *float64 { return &v.Def.MaxLean }),
	key("maxSlope", positive, func(v *Vehicle) *float64 { return &v.Def.MaxSlope }),
	key("controls", controlsCodec, func(v *Vehicle) *vehicle.Controls { return &v.Controls }),
	key("script", listOf(legCodec, maxLegs), func(v *Vehicle) *[]vehicle.Leg { return &v.Def.Script }),
	key("repeat", boolean, func(v *Vehicle) *bool { return &v.Def.Repeat }),
})

var wheelCodec = object(fields[vehicle.WheelDef]{
	required(key("mount", vector, func(w *vehicle.WheelDef) *vec3 { return &w.Mount })),
	required(key("radius", positive, func(w *vehicle.WheelDef) *float64 { return &w.Radius })),
	key("width", nonNegative, func(w *vehicle.WheelDef) *float64 { return &w.Width }),
	key("sphere", boolean, func(w *vehicle.WheelDef) *bool { return &w.Sphere }),
	required(key("travel", positive, func(w *vehicle.WheelDef) *float64 { return &w.Travel })),
	required(key("stiffness", positive, func(w *vehicle.WheelDef) *float64 { return &w.Stiffness })),
	key("damping", nonNegative, func(w *vehicle.WheelDef) *float64 { return &w.Damping }),
	key("preload", nonNegative, func(w *vehicle.WheelDef) *float64 { return &w.Preload }),
	key("grip", positive, func(w *vehicle.WheelDef) *float64 { return &w.Grip }),
	key("inertia", nonNegative, func(w *vehicle.WheelDef) *float64 { return &w.Inertia }),
	key("spinDamping", nonNegative, func(w *vehicle.WheelDef) *float64 { return &w.SpinDamping }),
	key("steering", anyNumber, func(w *vehicle.WheelDef) *float64 { return &w.Steering }),
	key("drive", anyNumber, func(w *vehicle.WheelDef) *float64 { return &w.Drive }),
	key("brake", fraction, func(w *vehicle.WheelDef) *float64 { return &w.Brake }),
	key("handbrake", fraction, func(w *vehicle.WheelDef) *float64 { return &w.Handbrake }),
	key("tyre", optional(tyreCodec), func(w *vehicle.WheelDef) **vehicle.Tyre { return &w.Tyre }),
	key("strut", direction, func(w *vehicle.WheelDef) *vec3 { return &w.Strut }),
	key("steeringAxis", direction, func(w *vehicle.WheelDef) *vec3 { return &w.SteeringAxis }),
	key("axle", direction, func(w *vehicle.WheelDef) *vec3 { return &w.Axle }),
	key("forcePoint", optional(vector), func(w *vehicle.WheelDef) **vec3 { return &w.ForcePoint }),
})

var tyreCodec = object(fields[vehicle.Tyre]{
	required(key("along", curveCodec, func(t *vehicle.Tyre) *vehicle.Curve { return &t.Along })),
	required(key("across", curveCodec, func(t *vehicle.Tyre) *vehicle.Curve { return &t.Across })),
})

var engineCodec = object(fields[vehicle.Engine]{
	required(key("torque", curveCodec, func(e *vehicle.Engine) *vehicle.Curve { return &e.Torque })),
	key("idleSpeed", nonNegative, func(e *vehicle.Engine) *float64 { return &e.IdleSpeed }),
	required(key("maxSpeed", positive, func(e *vehicle.Engine) *float64 { return &e.MaxSpeed })),
	key("inertia", positive, func(e *vehicle.Engine) *float64 { return &e.Inertia }),
	key("friction", optional(nonNegative), func(e *vehicle.Engine) **float64 { return &e.Friction }),
})

var gearboxCodec = object(fields[vehicle.Gearbox]{
	key("forward", listOf(positive, maxVehicleParts), func(g *vehicle.Gearbox) *[]float64 { return &g.Forward }),
	key("reverse", listOf(positive, maxVehicleParts), func(g *vehicle.Gearbox) *[]float64 { return &g.Reverse }),
	key("manual", boolean, func(g *vehicle.Gearbox) *bool { return &g.Manual }),
	key("clutchTorque", positive, func(g *vehicle.Gearbox) *float64 { return &g.ClutchTorque }),
	key("shiftUp", positive, func(g *vehicle.Gearbox) *float64 { return &g.ShiftUp }),
	key("shiftDown", positive, func(g *vehicle.Gearbox) *float64 { return &g.ShiftDown }),
	key("shiftTime", nonNegative, func(g *vehicle.Gearbox) *float64 { return &g.ShiftTime }),
	key("clutchTime", nonNegative, func(g *vehicle.Gearbox) *float64 { return &g.ClutchTime }),
	key("wait", nonNegative, func(g *vehicle.Gearbox) *float64 { return &g.Wait }),
})

var differentialCodec = object(fields[vehicle.Differential]{
	required(key("left", wheelIndex, func(d *vehicle.Differential) *int { return &d.Left })),
	required(key("right", wheelIndex, func(d *vehicle.Differential) *int { return &d.Right })),
	key("ratio", positive, func(d *vehicle.Differential) *float64 { return &d.Ratio }),
	key("share", positive, func(d *vehicle.Differential) *float64 { return &d.Share }),
	key("split", positive, func(d *vehicle.Differential) *float64 { return &d.Split }),
	key("bias", positive, func(d *vehicle.Differential) *float64 { return &d.Bias }),
})

var tracksCodec = object(fields[vehicle.Tracks]{
	required(key("left", listOf(wheelIndex, maxVehicleParts), func(t *vehicle.Tracks) *[]int { return &t.Left })),
	required(key("right", listOf(wheelIndex, maxVehicleParts), func(t *vehicle.Tracks) *[]int { return &t.Right })),
	required(key("mass", positive, func(t *vehicle.Tracks) *float64 { return &t.Mass })),
	key("ratio", positive, func(t *vehicle.Tracks) *float64 { return &t.Ratio }),
})

var antiRollBarCodec = object(fields[vehicle.AntiRollBar]{
	required(key("left", wheelIndex, func(b *vehicle.AntiRollBar) *int { return &b.Left })),
	required(key("right", wheelIndex, func(b *vehicle.AntiRollBar) *int { return &b.Right })),
	required(key("stiffness", nonNegative, func(b *vehicle.AntiRollBar) *float64 { return &b.Stiffness })),
})

var controlsCodec = object(controlKeys(func(c *vehicle.Controls) *vehicle.Controls { return c }))

var legCodec = object(slices.Insert(controlKeys(func(l *vehicle.Leg) *vehicle.Controls { return &l.Controls }), 0,
	required(key("seconds", nonNegative, func(l *vehicle.Leg) *float64 { return &l.Seconds }))))

func controlKeys[T any](of func(*T) *vehicle.Controls) fields[T] {
	return fields[T]{
		key("steering", anyNumber, func(t *T) *float64 { return &of(t).Steering }),
		key("drive", anyNumber, func(t *T) *float64 { return &of(t).Drive }),
		key("brake", nonNegative, func(t *T) *float64 { return &of(t).Brake }),
		key("handbrake", nonNegative, func(t *T) *float64 { return &of(t).Handbrake }),
		key("throttle", number(-1, 1), func(t *T) *float64 { return &of(t).Throttle }),
		key("gear", gearNumber, func(t *T) *int { return &of(t).Gear }),
		key("clutch", fraction, func(t *T) *float64 { return &of(t).Clutch }),
		key("turn", number(-1, 1), func(t *T) *float64 { return &of(t).Turn }),
	}
}

var wheelIndex = whole(0, maxVehicleParts-1)

var curveCodec = func() codec[vehicle.Curve] {
	points := listOf(tuple(2, nonNegative, func(p *[2]float64, i int) *float64 { return &p[i] }), maxVehicleParts)
	return codec[vehicle.Curve]{key("", points, func(c *vehicle.Curve) *[][2]float64 { return (*[][2]float64)(c) }).coder}
}()

// gearNumber is the only whole number of the format that may be negative.
var gearNumber = codecOf(typed[int]{
	read: func(r *reader, v *int) error {
		var x float64
		if err := number(-maxVehicleParts, maxVehicleParts).read(r, &x); err != nil {
			return err
		}
		if *v = int(x); x != math.Trunc(x) {
			return faultf("%v is not a whole number", x)
		}
		return nil
	},
	write:   func(out []byte, v *int) []byte { return strconv.AppendInt(out, int64(*v), 10) },
	omitted: isZero[int],
	schema:  schema{"type": "integer", "minimum": -maxVehicleParts, "maximum": maxVehicleParts},
})
