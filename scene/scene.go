// Package scene reads, writes and builds scenes: descriptions of a world at its start.
//
// A scene comes from [ReadFile], from [Read], or from [New] and the Add methods, and [Scene.Build] makes a world of
// it. docs/scene-format.md describes the files. Errors are one line, with the file, the path in the document, the
// value and the cause.
package scene

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
)

type (
	vec3 = mgl64.Vec3
	quat = mgl64.Quat
)

// A Scene is settings, named shapes, bodies, joints, robots, vehicles and characters. Only one goroutine may use it at a time.
type Scene struct {
	World    core.WorldDef // files hold only the fields that affect results
	TimeStep float64       // s

	file   string // that it was read from, if any
	shapes shapeTable
	bodies bodyList
	joints chunked[Joint]
	robots []Robot

	vehicles   []Vehicle
	characters []Character

	warnings []string
}

// New returns an empty scene with the defaults of a file: the Earth's gravity along −Y, and 60 steps a second.
func New() *Scene {
	return &Scene{World: core.WorldDef{Gravity: vec3{0, -9.81, 0}}, TimeStep: 1.0 / 60}
}

// AddShape adds a shape under a new name, and keeps its slices.
//
// The Add methods only record. Whatever is wrong with a shape, body or joint is reported by [Scene.Build], as it
// would be for a file.
func (s *Scene) AddShape(name string, def Shape) { s.shapes.define(name, def) }

// AddBody adds a copy of a body, and returns its index.
func (s *Scene) AddBody(b Body) int {
	s.bodies.staged = b // b itself would escape, at the cost of an allocation for each body
	s.addStagedBody()
	return s.NumBodies() - 1
}

func (s *Scene) addStagedBody() {
	s.bodies.add(&s.bodies.staged, s.shapes.mention(s.bodies.staged.Shape))
}

// AddJoint adds a joint, keeps what it points to, and returns its index.
func (s *Scene) AddJoint(j Joint) int {
	appendTo(&s.joints, j)
	return s.NumJoints() - 1
}

// NumBodies returns the number of bodies, without those that robots and characters bring.
func (s *Scene) NumBodies() int { return s.bodies.records.count }

// NumJoints returns the number of joints, likewise.
func (s *Scene) NumJoints() int { return s.joints.count }

// resolve checks every reference, and builds the shapes that are not yet built.
func (s *Scene) resolve() error {
	for i := range s.NumBodies() {
		if err := s.shapes.checkDefined(int(itemOf(&s.bodies.records, i).shape)); err != nil {
			return atKey("bodies", atIndex(i, atKey("shape", err)))
		}
	}
	for i := range s.NumJoints() {
		if err := itemOf(&s.joints, i).checkEnds(s.NumBodies()); err != nil {
			return atKey("joints", atIndex(i, err))
		}
	}
	if err := s.checkVehicles(); err != nil {
		return err
	}
	robots := robotLoader{Scene: s}
	if err := robots.parse(); err != nil {
		return err
	}
	if err := s.shapes.build(); err != nil {
		return atKey("shapes", err)
	}
	if err := s.checkCharacters(); err != nil {
		return err
	}
	return robots.finish()
}

// blame adds the scene's file to an error.
func (s *Scene) blame(err error) error {
	if err == nil || s.file == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.file, err)
}
