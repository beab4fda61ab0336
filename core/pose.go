package core

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/state"
)

// centreOf returns the position of a body's centre of mass.
func (w *World) centreOf(slot int32) mgl64.Vec3 {
	return joined(&w.data.Motion[slot]).Add(geom.Widen(w.data.Bodies[slot].Residue))
}

func joined(m *state.Motion) mgl64.Vec3 { return geom.Widen(m.Position).Add(geom.Widen(m.Fine)) }

// poseOf returns the pose of a body's shape.
func (w *World) poseOf(slot int32) Pose {
	return w.shapePose(slot, w.centreOf(slot), w.data.Motion[slot].Rotation)
}

func (w *World) shapePose(slot int32, centre mgl64.Vec3, rotation geom.Quat) Pose {
	return Pose{centre.Sub(geom.Widen(rotation.Rotate(w.data.ShapeOf(slot).Offset))), geom.WidenQuat(rotation)}
}

// place puts a body's shape at a pose, and does nothing else.
func (w *World) place(slot int32, position mgl64.Vec3, rotation geom.Quat) {
	w.data.MarkBody(slot)
	m, rest := &w.data.Motion[slot], position.Add(geom.Widen(rotation.Rotate(w.data.ShapeOf(slot).Offset)))
	for _, part := range []*geom.Vec3{&m.Position, &m.Fine, &w.data.Bodies[slot].Residue} {
		*part = geom.Narrow(rest)
		rest = rest.Sub(geom.Widen(*part))
	}
	m.Rotation = rotation
}

// armTo returns the way from a body's centre of mass to a point in the world.
func (w *World) armTo(slot int32, point mgl64.Vec3) geom.Vec3 {
	return geom.Narrow(point.Sub(w.centreOf(slot)))
}
