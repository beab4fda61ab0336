package shape_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/shape"
)

// A hammer is a head on a handle.
func ExampleNewCompound() {
	handle, handleErr := shape.NewBox(mgl64.Vec3{0.01, 0.15, 0.01})
	head, headErr := shape.NewBox(mgl64.Vec3{0.05, 0.02, 0.02})
	hammer, err := shape.NewCompound([]shape.Child{{Shape: handle}, {Shape: head, Position: mgl64.Vec3{0, 0.17, 0}}})
	if err := errors.Join(handleErr, headErr, err); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f litres, balanced at y = %.3f m\n", 1000*hammer.Volume(), hammer.CentreOfMass().Y())
	// Output: 0.28 litres, balanced at y = 0.097 m
}

func ExampleNewHull() {
	points := []mgl64.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.1, 0.1, 0.1}, {0, 0, 1}}
	hull, err := shape.NewHull(points)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f m³\n", hull.Volume())

	_, err = shape.NewHull(points[:3])
	fmt.Println("a flat hull is invalid:", errors.Is(err, shape.ErrInvalid))
	// Output:
	// 0.167 m³
	// a flat hull is invalid: true
}
