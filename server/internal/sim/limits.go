package sim

import (
	"iter"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/server/internal/refusal"
	"github.com/skerry-physics/skerry/shape"
)

// Limits bound the size of one world.
type Limits struct {
	Bodies, Joints int
	Contacts       int // and pairs of bodies whose bounds overlap
	Geometry       int // parts, hull corners and triangles of the shapes in use
}

// CheckCounts refuses too many bodies or joints.
func (l Limits) CheckCounts(bodies, joints int) error {
	switch {
	case bodies > l.Bodies:
		return refusal.Bodies.Errorf("%d bodies are more than the limit of %d for a world", bodies, l.Bodies)
	case joints > l.Joints:
		return refusal.Joints.Errorf("%d joints are more than the limit of %d for a world", joints, l.Joints)
	}
	return nil
}

// CheckContacts refuses a tick that has made too many contacts.
func (l Limits) CheckContacts(stats *core.Stats) error {
	if count := max(stats.Pairs, stats.Contacts); count > l.Contacts {
		return refusal.Contacts.Errorf("%d contacts are more than the limit of %d for a world", count, l.Contacts)
	}
	return nil
}

// Check refuses a world that is beyond the limits now that some bodies have been placed in it.
func (s *Sim) Check(l Limits, placed iter.Seq[core.BodyID]) error {
	stats := s.Stats()
	if err := l.CheckCounts(stats.Bodies, stats.Joints); err != nil {
		return err
	}
	if s.geometry > l.Geometry {
		size := s.measureGeometry()
		if size > l.Geometry {
			return refusal.Geometry.Errorf("shapes of %d parts, corners and triangles are more than the limit of %d for a world", size, l.Geometry)
		}
		s.geometry = size
	}
	if bodies := int64(stats.Bodies); bodies*(bodies-1)/2 > int64(l.Contacts) && s.crowded(placed, l.Contacts) {
		return refusal.Contacts.Errorf("so many bodies overlap that they would have more than the limit of %d contacts for a world", l.Contacts)
	}
	return nil
}

// crowded reports whether some bodies are sure to be in more than so many pairs. Pairs grow with the square of the
// bodies, and the first tick of a heap in one spot would fill the memory before its contacts could be counted.
func (s *Sim) crowded(placed iter.Seq[core.BodyID], limit int) bool {
	ends := 0 // a pair may be met from both
	count := core.QueryFilter{Sensors: true, Accept: func(core.BodyID) bool { ends++; return false }}
	for id := range placed {
		def, err := s.Body(id)
		if err != nil || def.Motion == core.Static || def.Disabled || !def.Shape.Solid() {
			continue
		}
		from := core.Pose{Position: def.Position, Rotation: def.Rotation}
		path := core.ShapeCast{Shape: def.Shape, From: from, To: def.Position.Add(def.LinearVelocity.Mul(s.TimeStep()))}
		if _, _, err := s.CastShape(path, count); err == nil {
			ends-- // itself
		}
		if ends/2 > limit {
			return true
		}
	}
	return false
}

func (s *Sim) measureGeometry() (total int) {
	counted, sizes := map[*shape.Shape]bool{}, map[*shape.Shape]int{}
	s.DebugDraw(core.DebugDrawer{Body: func(body core.DebugBody) {
		if !counted[body.Shape] {
			counted[body.Shape] = true
			total += sizeOf(body.Shape, sizes)
		}
	}})
	return total
}

// sizeOf counts the parts, hull corners and triangles of a shape.
func sizeOf(s *shape.Shape, known map[*shape.Shape]int) int {
	if size, found := known[s]; found {
		return size
	}
	def := s.Def()
	size := 1 + len(def.Points) + len(def.Mesh.Triangles) + 2*len(def.HeightField.Heights)
	for _, child := range def.Children {
		size += sizeOf(child.Shape, known)
	}
	known[s] = size
	return size
}
