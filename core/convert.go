package core

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/state"
)

func narrowed(v mgl64.Vec3) geom.Vec3 { return geom.V(float32(v[0]), float32(v[1]), float32(v[2])) }

func widened(v geom.Vec3) mgl64.Vec3 { return mgl64.Vec3{float64(v.X), float64(v.Y), float64(v.Z)} }

func widenedQuat(q geom.Quat) mgl64.Quat { return mgl64.Quat{W: float64(q.W), V: widened(q.Vec())} }

// centreOf returns the position of a body's centre of mass.
func (w *World) centreOf(slot int32) mgl64.Vec3 {
	return joined(&w.data.Motion[slot]).Add(widened(w.data.Bodies[slot].Residue))
}

func joined(m *state.Motion) mgl64.Vec3 { return widened(m.Position).Add(widened(m.Fine)) }

// poseOf returns the pose of a body's shape.
func (w *World) poseOf(slot int32) Pose {
	return w.shapePose(slot, w.centreOf(slot), w.data.Motion[slot].Rotation)
}

func (w *World) shapePose(slot int32, centre mgl64.Vec3, rotation geom.Quat) Pose {
	return Pose{centre.Sub(widened(rotation.Rotate(w.data.ShapeOf(slot).Offset))), widenedQuat(rotation)}
}

// place puts a body's shape at a pose, and does nothing else.
func (w *World) place(slot int32, position mgl64.Vec3, rotation geom.Quat) {
	w.data.MarkBody(slot)
	m, rest := &w.data.Motion[slot], position.Add(widened(rotation.Rotate(w.data.ShapeOf(slot).Offset)))
	for _, part := range []*geom.Vec3{&m.Position, &m.Fine, &w.data.Bodies[slot].Residue} {
		*part = narrowed(rest)
		rest = rest.Sub(widened(*part))
	}
	m.Rotation = rotation
}

// armTo returns the way from a body's centre of mass to a point in the world.
func (w *World) armTo(slot int32, point mgl64.Vec3) geom.Vec3 {
	return narrowed(point.Sub(w.centreOf(slot)))
}
