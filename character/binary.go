package character

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// version changes with the layouts in record.go, which binary_test.go lists. Earlier versions have to stay readable.
const version = 2

// ActionName names the kind of action in a snapshot.
func (*Character) ActionName() string { return "skerry.character" }

// AppendBinary appends the character's definition, controls and state. It allocates only if data lacks room.
func (c *Character) AppendBinary(data []byte) ([]byte, error) {
	m := c.now()
	data, err := binary.Append(data, binary.LittleEndian, &c.record)
	if err == nil {
		data, err = binary.Append(data, binary.LittleEndian, &m.motion)
	}
	for i := 0; err == nil && i < int(m.Touches); i++ {
		data, err = binary.Append(data, binary.LittleEndian, &m.touches[i])
	}
	for i := 0; err == nil && i < len(c.script); i++ {
		data, err = binary.Append(data, binary.LittleEndian, &c.script[i])
	}
	return data, err
}

// UnmarshalBinary replaces the character, which may be a zero value, with one that [Character.AppendBinary] wrote in this
// release or an earlier one. It adds neither it nor its body to a world, and allocates only for a longer script than it has had.
func (c *Character) UnmarshalBinary(data []byte) error {
	if len(data) > 0 && (data[0] == 0 || data[0] > version) {
		return fmt.Errorf("%w: the character was saved in version %d, and this is version %d", core.ErrUnsupported, data[0], version)
	}
	before, decode := c.record, c.decode
	if c.planned, c.spare = false, c.spare[:0]; len(data) > 0 && data[0] == 1 {
		decode = c.decodeVersion1
	}
	if !decode(data) {
		c.record = before
		return fmt.Errorf("%w: %d bytes are not a whole character", core.ErrInvalid, len(data))
	}
	if err := cmp.Or(c.check(), c.next().check(), checkScript(c.spare)); err != nil {
		c.record = before
		return err
	}
	c.present, c.figure, c.script, c.spare = 1-c.present, c.Settings.figure(), c.spare, c.script
	return nil
}

// decode reads the record, the next moment and the spare script, and reports whether they are all that there is.
func (c *Character) decode(data []byte) bool {
	take := func(part any) bool {
		used, err := binary.Decode(data, binary.LittleEndian, part)
		data = data[used:]
		return err == nil
	}
	m := c.next()
	whole := take(&c.record) && take(&m.motion) && m.Touches <= mostTouches
	for i := 0; whole && i < int(m.Touches); i++ {
		whole = take(&m.touches[i])
	}
	for whole && len(c.spare) < int(c.Legs) {
		c.spare = append(c.spare, Leg{})
		whole = take(&c.spare[len(c.spare)-1])
	}
	return whole && len(data) == 0
}

func (r *record) check() error {
	return cmp.Or(
		r.Settings.check(), within("the jump", float64(r.Leap), 0, maxSpeed), each("the walk", math32.Widen(r.Pace), maxSpeed),
		within("the script's leg", float64(r.Leg), 0, max(float64(r.Legs)-1, 0)), within("the script's time", r.Elapsed, 0, math.MaxFloat32),
	)
}

// check is for what has been read. A tick may leave any finite numbers.
func (m *moment) check() error {
	q := m.Rotation
	err := cmp.Or(
		each("the position", m.Position, math.MaxFloat32), each("the body's position", m.Centre, math.MaxFloat32),
		within("the square of the rotation", float64(q.Vec().Dot(q.Vec())+float32(q.W*q.W)), 0.99, 1.01),
		within("the stance", float64(m.Stance), 0, float64(OnSlope)),
	)
	if err == nil && !m.finite() {
		err = fmt.Errorf("%w: the character's motion is not finite", core.ErrInvalid)
	}
	return err
}

func (m *moment) finite() bool {
	sum := m.Velocity.Add(m.Drift).Add(m.Slide).Add(m.Sent).Add(m.GroundNormal).Add(m.GroundVelocity).Add(m.Foothold).Add(m.Anchor).Add(m.Belt).Add(m.CrusherNormal)
	for i := range m.touched() {
		sum = sum.Add(m.touches[i].Point).Add(m.touches[i].Normal)
	}
	return math32.Abs(sum.X+sum.Y+sum.Z+m.Crushed+m.CrusherOffset) <= math.MaxFloat32
}

// recordOfVersion1 had a kinematic body, which the character's first tick makes dynamic.
type recordOfVersion1 struct {
	Version                                              uint8
	Body                                                 uint64
	Mask                                                 uint32 // which its body has too
	Radius, Height, StepHeight, MaxSlope, Mass, Strength float64

	Walk math32.Vec3
	Jump float32

	Position        mgl64.Vec3
	Velocity, Drift math32.Vec3

	Ground                 uint64
	GroundNormal, Foothold math32.Vec3
	Anchor                 math32.Vec3 // the feet, in the ground's frame
}

func (c *Character) decodeVersion1(data []byte) bool {
	var old recordOfVersion1
	if used, err := binary.Decode(data, binary.LittleEndian, &old); err != nil || used != len(data) {
		return false
	}
	c.record = record{Version: version, Body: old.Body, Pace: old.Walk, Leap: old.Jump, Stirred: true, Settings: settings{
		Radius: old.Radius, Height: old.Height, StepHeight: old.StepHeight, MaxSlope: old.MaxSlope, Mass: old.Mass, Strength: old.Strength,
		Up: math32.Vec3{Y: 1},
	}}
	m := c.next()
	m.motion = motion{
		Position: old.Position, Centre: old.Position.Add(mgl64.Vec3{0, float64(old.Height / 2), 0}), Rotation: math32.Identity(),
		Velocity: old.Velocity, Drift: old.Drift,
	}
	if old.Ground != 0 { // the foothold stays at the feet, where the anchor is
		m.Stance, m.Ground, m.GroundNormal, m.GroundVelocity, m.Anchor, m.Sent = OnGround, old.Ground, old.GroundNormal, old.Drift, old.Anchor, old.Drift
	}
	return true
}
