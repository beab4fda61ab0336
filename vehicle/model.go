package vehicle

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/go-json-experiment/json"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/elementary"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// model is a definition with its defaults filled in, in the form that a tick reads. It never changes.
type model struct {
	specs               []wheelSpec
	shafts              []shaftSpec
	bounds              math32.AABB // in the chassis's frame, round all that the wheels can reach
	steepest            float32     // the cosine of MaxSlope
	leanSine, curvature float32     // the sine of MaxLean, and 1/m for each rad of steering
	engine              engineSpec
	nodes               []node // the last is the gearbox's output

	def     Def
	encoded []byte // the same, as JSON
}

// wheelSpec is a WheelDef.
type wheelSpec struct {
	key                               uint64 // of its support
	shaft                             int32
	mount, strut, steeringAxis        math32.Vec3
	rest                              math32.Quat // from the chassis's axes to the wheel's, when it is not steered
	radius, halfWidth, ball, travel   float32
	stiffness, damping, preload, grip float32
	steering                          float32
	tyre                              *tyreSpec
	forcePoint                        *mgl64.Vec3
}

// shaftSpec is what turns as one: a wheel, or a track with its wheels. It is measured at the tread, in m/s, N and kg.
type shaftSpec struct {
	mass, spinDamping       float32
	drive, brake, handbrake float32 // shares
	side                    int8    // 1 for the left track, and −1 for the right
}

var (
	left  = math32.Vec3{X: 1}
	up    = math32.Vec3{Y: 1}
	ahead = math32.Vec3{Z: 1}
)

func direction(given mgl64.Vec3, otherwise math32.Vec3) math32.Vec3 {
	return math32.Narrow(given).UnitOr(otherwise)
}

// newModel keeps nothing of def. It goes through the saved form, so that a vehicle which is read back is the same.
func newModel(def *Def) (*model, error) {
	if err := def.Check(); err != nil {
		return nil, err
	}
	bare := *def
	bare.Chassis = core.BodyID{}
	encoded, err := json.Marshal(&bare, json.OmitZeroStructFields(true))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", core.ErrInvalid, err)
	}
	return readModel(encoded)
}

func decodeDef(encoded []byte) (def Def, err error) {
	if err := json.Unmarshal(encoded, &def, json.RejectUnknownMembers(true)); err != nil {
		return def, fmt.Errorf("%w: the vehicle's definition: %w", core.ErrInvalid, err)
	}
	return def, def.Check()
}

// readModel keeps encoded.
func readModel(encoded []byte) (*model, error) {
	def, err := decodeDef(encoded)
	if err != nil {
		return nil, err
	}
	m := &model{def: def, encoded: encoded, bounds: math32.EmptyAABB(), specs: make([]wheelSpec, len(def.Wheels))}
	m.steepest = float32(elementary.Cos(cmp.Or(def.MaxSlope, 75*math.Pi/180)))
	for i := range def.Wheels {
		spec := &m.specs[i]
		if *spec = specOf(&def.Wheels[i], i); i > 0 && spec.tyre.equals(m.specs[i-1].tyre) {
			spec.tyre = m.specs[i-1].tyre // fewer lines of cache
		}
		reach := math32.Splat(math32.V(spec.radius, spec.halfWidth, 0).Len())
		m.bounds = m.bounds.Union(math32.AABBAround(spec.mount, reach)).Union(math32.AABBAround(spec.mount.AddScaled(spec.strut, -spec.travel), reach))
	}
	m.leanSine, m.curvature = float32(elementary.Sin(def.MaxLean)), curvatureOf(m.specs)
	if t := def.Tracks; t != nil {
		m.addShaft(shaftSpec{mass: float32(t.Mass), side: 1}, t.Left...)
		m.addShaft(shaftSpec{mass: float32(t.Mass), side: -1}, t.Right...)
	}
	for i := range m.specs {
		if m.specs[i].shaft < 0 {
			m.addShaft(shaftSpec{}, i)
		}
	}
	if def.Engine != nil {
		m.engine = engineOf(def.Engine, &def.Gearbox)
		m.connect()
	}
	return m, nil
}

func specOf(d *WheelDef, index int) wheelSpec {
	axle := direction(d.Axle, left)
	turn := left.Cross(axle)
	rest := math32.Quat{X: turn.X, Y: turn.Y, Z: turn.Z, W: 1 + axle.X}
	if rest.W < 1e-6 {
		rest = math32.Quat{Y: 1}
	}
	// Two vehicles may share a chassis, and then their mounts tell their wheels apart.
	key := uint64(index) + 1
	for _, x := range d.Mount {
		key = (key ^ math.Float64bits(x)>>16) * 0x9e3779b97f4a7c15
	}
	width, ball := d.Width, 0.0
	if d.Sphere {
		width, ball = 0, cmp.Or(d.Width/2, d.Radius)
	}
	return wheelSpec{
		key: key<<12 | uint64(index) | 1<<63, shaft: -1,
		mount: math32.Narrow(d.Mount), strut: direction(d.Strut, up), steeringAxis: direction(d.SteeringAxis, up), rest: rest.Unit(),
		radius: float32(d.Radius), halfWidth: float32(width / 2), ball: float32(ball), travel: float32(d.Travel),
		stiffness: float32(d.Stiffness), damping: float32(d.Damping), preload: float32(d.Preload), grip: float32(cmp.Or(d.Grip, 1)),
		steering: float32(d.Steering), tyre: tyreOf(d.Tyre), forcePoint: d.ForcePoint,
	}
}

func (m *model) addShaft(shaft shaftSpec, wheels ...int) {
	for _, i := range wheels {
		d := &m.def.Wheels[i]
		m.specs[i].shaft = int32(len(m.shafts))
		shaft.mass += float32(d.Inertia / d.Radius / d.Radius)
		shaft.spinDamping += float32(d.SpinDamping / float64(len(wheels)))
		shaft.drive, shaft.brake, shaft.handbrake = shaft.drive+float32(d.Drive), shaft.brake+float32(d.Brake), shaft.handbrake+float32(d.Handbrake)
	}
	m.shafts = append(m.shafts, shaft)
}

// steered returns the turn from the chassis's axes to the wheel's.
func (s *wheelSpec) steered(steering float32) math32.Quat {
	if s.steering == 0 || steering == 0 {
		return s.rest
	}
	return about(s.steeringAxis, steering*s.steering).Mul(s.rest)
}

func (s *wheelSpec) steersLike(other *wheelSpec) bool {
	return s.steering == other.steering && s.rest == other.rest && s.steeringAxis == other.steeringAxis
}

func about(axis math32.Vec3, angle float32) math32.Quat {
	sin, cos := elementary.Sincos(float64(angle / 2))
	v := axis.Scale(float32(sin))
	return math32.Quat{X: v.X, Y: v.Y, Z: v.Z, W: float32(cos)}
}
