package shape

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/solid"
)

// Supporter defines a convex solid by its support function.
type Supporter interface {
	// Support returns a point of the solid that lies furthest along the unit vector direction. Many goroutines call it
	// at once, so it must be pure. For the same bits on every CPU, it must give the same bits itself.
	Support(direction mgl64.Vec3) mgl64.Vec3
}

// ConvexDef describes a convex shape of the user's own.
type ConvexDef struct {
	Name      string // a file holds this in place of the code, and the Supporter is attached again by it
	Supporter Supporter
}

// samplesPerEdge is how finely the directions to a cube's surface are sampled: 48 makes 13,826 of them.
const samplesPerEdge = 48

// NewConvex returns the convex shape with the given support function. Collisions and bounds use the function itself.
// Mass properties come from a hull of its samples, and are good to about a part in a thousand.
func NewConvex(def ConvexDef) (*Shape, error) {
	if def.Name == "" {
		return nil, invalid("the convex shape has no name")
	}
	name := fmt.Sprintf("the convex shape %q", def.Name)
	if def.Supporter == nil {
		return nil, invalid("%s has no support function", name)
	}
	points, err := sample(name, def.Supporter)
	if err != nil {
		return nil, err
	}
	h, err := buildHull(name, points)
	if err != nil {
		return nil, err
	}
	part := hullPart(h)
	part.Convex = collider.Convex{Kind: collider.Custom, Custom: &centredSupport{def.Supporter, h.Mass.Centre}}
	part.Bounds = part.BoundsAt(part.Pose)
	// Every direction is within 1.7° of a sample, so the solid reaches at most 1/cos 1.7° times as far as they do.
	part.Outer *= 1.0005
	return single(part, h.Mass, func() Def { return Def{Kind: Custom, Convex: def} }), nil
}

// sample returns the support points in the directions of a grid on a cube.
func sample(name string, s Supporter) ([]solid.Vec, error) {
	const n = samplesPerEdge / 2
	var points []solid.Vec
	for x := -n; x <= n; x++ {
		for y := -n; y <= n; y++ {
			step := 2 * n
			if max(x, -x, y, -y) == n {
				step = 1
			}
			for z := -n; z <= n; z += step {
				direction := solid.Vec{X: float64(x), Y: float64(y), Z: float64(z)}.Unit().Array()
				p := s.Support(direction)
				if !inRange(p) {
					return nil, outOfRange(fmt.Sprintf("the support point of %s along %.3g", name, direction), p)
				}
				points = append(points, solid.From(p))
			}
		}
	}
	return points, nil
}

// centredSupport is a user's support function, in float32 and about the centre of mass.
type centredSupport struct {
	user   Supporter
	centre solid.Vec
}

func (c *centredSupport) Support(direction geom.Vec3) geom.Vec3 {
	unit := solid.Widen(direction).Unit()
	if unit == (solid.Vec{}) {
		unit.Y = 1
	}
	return solid.From(c.user.Support(unit.Array())).Sub(c.centre).Narrow()
}
