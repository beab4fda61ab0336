package shape

import "github.com/go-gl/mathgl/mgl64"

// Def describes a shape as plain data. Kind says which of the other fields count.
type Def struct {
	Kind        Kind
	Radius      float64    // Sphere, Capsule, Cylinder, Cone
	HalfHeight  float64    // Capsule, Cylinder, Cone
	HalfExtents mgl64.Vec3 // Box
}
