package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// glideOf returns the g of kernels/dynamics/rocking.go for a user-defined part B: how far a turn takes its lowest point, if it touches with that
// alone. The pose and the turn are in the frame of the manifold.
func glideOf(m *convex.Manifold, b *collider.Convex, laid *state.Part, pose math32.Pose, turn math32.Vec3) (glide math32.Vec3) {
	down, arm := m.Normal.Neg(), laid.Rotation.Unrotate(laid.Position)
	lowest := func(rotation math32.Quat) math32.Vec3 {
		return rotation.Rotate(convex.Support(b, rotation.Unrotate(down)).Add(arm))
	}
	if m.Count != 1 {
		return glide
	}
	if now := lowest(pose.Rotation); m.Points[0].OnB.Sub(pose.Apply(arm.Neg())).Sub(now).Len() < catalog.Margin(laid.Inner) {
		glide = lowest(math32.FromRotationVector(turn.Scale(0.5)).Mul(pose.Rotation)).Sub(now).Scale(2)
	}
	return glide.AddScaled(down, -glide.Dot(down))
}
