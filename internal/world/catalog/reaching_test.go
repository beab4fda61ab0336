package catalog

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

func TestEveryBallThatReachesABoxIsListedAndFewOthers(t *testing.T) {
	const radius, reach = 0.1, 0.05
	random := rand.New(rand.NewPCG(1, 2))
	vector := func(size float64) mgl64.Vec3 {
		return mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Mul(size)
	}
	c := New(nil)
	acquire := func(s *shape.Shape, err error) int32 {
		if err != nil {
			t.Fatal(err)
		}
		return c.Acquire(Key{Handle: (*collider.Handle)(s)})
	}
	ball, _ := shape.NewSphere(radius)
	half := mgl64.Vec3{0.7, 0.2, 0.4}
	box := acquire(shape.NewBox(half))
	for _, count := range []int{20, 2 * scannedParts} {
		children, listed, reaching := make([]shape.Child, count), 0, 0
		for i := range children {
			children[i] = shape.Child{Shape: ball, Position: vector(0.5)}
		}
		compound := acquire(shape.NewCompound(children))
		for range 200 {
			pose, travel := math32.Pose{Position: math32.Narrow(vector(0.8)), Rotation: math32.FromRotationVector(math32.Narrow(vector(1)))}, math32.Narrow(vector(0.1))
			list := c.PartsReaching(&c.Entries[box], &c.Entries[compound], pose, travel, reach, nil)
			listed += len(list)
			for child := range int32(count) {
				start := pose.Position.Add(pose.Rotation.Rotate(c.Parts[c.Entries[compound].Part(child)].Position))
				if !slices.ContainsFunc([]float32{0, 0.25, 0.5, 0.75, 1}, func(share float32) bool {
					return start.AddScaled(travel, share).Abs().Sub(math32.Narrow(half)).Max(math32.Vec3{}).Len() < radius+reach
				}) {
					continue
				}
				if reaching++; !slices.Contains(list, child) {
					t.Fatalf("child %d of %d is missing at %v", child, count, pose)
				}
			}
		}
		if reaching < count || listed > 3*reaching {
			t.Errorf("%d are listed for %d that reach", listed, reaching)
		}
	}
}
