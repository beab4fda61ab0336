package character

import (
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

// AppendBodies appends the character's body, as a [core.PortableAction] does.
func (c *Character) AppendBodies(bodies []core.BodyID) []core.BodyID { return append(bodies, c.Body()) }

// Arrive is for [core.World.Unpack]. If its ground has stayed behind, the character stands on whatever is in that place.
func (c *Character) Arrive(w *core.World, arrival *core.Arrival) {
	renamed := func(id uint64) uint64 { return arrival.Bodies[core.BodyIDFromUint64(id)].Uint64() }
	m := c.now()
	left := m.Ground
	c.record.Body, m.Ground, m.Held, m.Borne = renamed(c.record.Body), renamed(m.Ground), false, false
	m.Crusher = renamed(m.Crusher)
	if left != 0 && m.Ground == 0 {
		c.findFooting(w)
	}
	kept := m.touches[:0]
	for _, t := range m.touched() {
		id := renamed(t.Body)
		if t.Body == left {
			id = m.Ground
		}
		if t.Body = id; id != 0 {
			kept = append(kept, t)
		}
	}
	m.Touches = uint8(len(kept))
	c.stir()
}

func (c *Character) findFooting(w *core.World) {
	m, reach := c.now(), c.Settings.Radius/16
	point := m.Position.Add(math32.Widen(m.Foothold))
	toe, _ := shape.NewSphere(reach) // a query without a shape finds nothing
	hit, found, _ := w.ClosestPoints(toe, core.Pose{Position: point}, 0, core.QueryFilter{Accept: func(id core.BodyID) bool { return w.Collides(c.Body(), id) }})
	if !found {
		m.leaveGround()
		return
	}
	ground, _ := w.State(hit.Body)
	m.Ground, m.Anchor = hit.Body.Uint64(), math32.NarrowQuat(ground.Rotation).Unrotate(math32.Narrow(point.Sub(ground.Position)))
}
