package shape

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// ErrInvalid is wrapped by every error that this package returns.
var ErrInvalid = errors.New("invalid shape")

// Limits on a definition. They lie well above real use, and keep a hostile one from taking unbounded time or memory.
const (
	// MinSize is the smallest radius, half extent or cell size, in m.
	MinSize = 1e-6
	// MaxCoordinate is the furthest that a size or a point may reach along an axis of the shape's frame, in m.
	MaxCoordinate = 1e7
	// MaxHullPoints is the most points that a hull can be made from.
	MaxHullPoints = 1 << 21
	// MaxVertices is the most vertices in a mesh, or in all the meshes of a compound.
	MaxVertices = 3 * MaxTriangles
	// MaxTriangles is the most triangles in a mesh, or in all the meshes and height fields of a compound.
	MaxTriangles = 1 << 24
	// MaxHeights is the most samples in a height field.
	MaxHeights = 1 << 27
	// MaxHeightFieldSide is the most samples along one side of a height field.
	MaxHeightFieldSide = 1 << 18
	// MaxMaterials is the most materials in a mesh or height field.
	MaxMaterials = 1 << 16
	// MaxParts is the most convex shapes in a compound, once nested compounds are expanded.
	MaxParts = 1 << 18
	// MaxNesting is the most levels of compounds within compounds.
	MaxNesting = 32
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{ErrInvalid}, args...)...)
}

// checkSize refuses NaN too, as do all the checks that are written as ranges.
func checkSize(name string, size, least float64) error {
	if size >= least && size <= MaxCoordinate {
		return nil
	}
	return invalid("%s is %v, but must be from %v to %v m", name, size, least, MaxCoordinate)
}

func inRange(p mgl64.Vec3) bool {
	return math.Abs(p[0]) <= MaxCoordinate && math.Abs(p[1]) <= MaxCoordinate && math.Abs(p[2]) <= MaxCoordinate
}

func outOfRange(name string, value any) error {
	return invalid("%s is %v, but coordinates must be finite and within ±%v m", name, value, MaxCoordinate)
}

func checkPoints(name string, points []mgl64.Vec3) error {
	for i, p := range points {
		if !inRange(p) {
			return outOfRange(fmt.Sprintf("%s %d", name, i), p)
		}
	}
	return nil
}

func checkCount(name string, count, least, most int) error {
	if count < least || count > most {
		return invalid("the number of %s is %d, but must be from %d to %d", name, count, least, most)
	}
	return nil
}
