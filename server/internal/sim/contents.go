package sim

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/shape"
)

// Contents is a copy of a world's bodies and joints, which can be written while the world goes on.
type Contents struct {
	Revision uint32
	tick     uint64
	gravity  mgl64.Vec3
	bodyIDs  []core.BodyID
	bodies   []scene.Body
	jointIDs []core.JointID
	joints   []core.JointDef
	robots   []robotContents

	characters, vehicles []listed
}

// Contents copies the bodies and joints, in the order in which they were added.
func (s *Sim) Contents() *Contents {
	in := s.Instance()
	c := &Contents{tick: s.World.Ticks(), gravity: s.World.Gravity(), bodies: make([]scene.Body, 0, len(in.Bodies))}
	for _, id := range in.Bodies {
		if def, err := s.World.Body(id); err == nil {
			c.bodyIDs, c.bodies = append(c.bodyIDs, id), append(c.bodies, scene.Body{Name: s.names[id], Def: def})
		}
	}
	for _, id := range in.Joints {
		if def, err := s.World.Joint(id); err == nil { // it may have broken
			c.jointIDs, c.joints = append(c.jointIDs, id), append(c.joints, def)
		}
	}
	for _, r := range s.Robots() {
		c.robots = append(c.robots, contentsOf(r))
	}
	for _, id := range bySlot(s, s.actors().characters) {
		if described, err := s.describeCharacter(id); err == nil {
			c.characters = append(c.characters, listed{described, map[string]fmt.Stringer{"id": id}})
		}
	}
	for _, id := range s.chassis() {
		for _, v := range s.index.vehicles[id] {
			c.vehicles = append(c.vehicles, listed{v.describe(), map[string]fmt.Stringer{"id": id, "chassis": id}})
		}
	}
	return c
}

// Write writes the contents as JSON, in the keys of the scene format and with a handle for each body and joint.
func (c *Contents) Write(to io.Writer) error {
	out := bufio.NewWriter(to)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush reports the error
	comma := func(i int) string { return ","[:min(i, 1)] }

	printf(`{"tick":%d,"revision":%d,"gravity":[%v,%v,%v],"bodies":[`, c.tick, c.Revision, c.gravity[0], c.gravity[1], c.gravity[2])
	shapes := shapeList{names: map[*shape.Shape]string{}}
	for i, body := range c.bodies {
		body.Shape = shapes.name(body.Def.Shape)
		text, err := body.MarshalJSON()
		if err != nil {
			return err
		}
		printf("%s\n"+`{"id":"%v",%s`, comma(i), c.bodyIDs[i], text[1:])
	}
	printf("],\n" + `"joints":[`)
	for i, def := range c.joints {
		text, err := jointText(c.jointIDs[i], def)
		if err != nil {
			return err
		}
		printf("%s\n%s", comma(i), text)
	}
	printf("],\n")
	characters := slices.Clone(c.characters)
	for i := range characters {
		if described := characters[i].item.(scene.Character); described.Def.Shape != nil {
			described.Shape = shapes.name(described.Def.Shape)
			characters[i].item = described
		}
	}
	for i, list := range []any{c.robots, characters, c.vehicles} {
		text, err := json.Marshal(list, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		printf("%q:%s,\n", []string{"robots", "characters", "vehicles"}[i], text)
	}
	printf(`"shapes":{`)
	for i, def := range shapes.defs {
		text, err := def.MarshalJSON()
		if err != nil {
			return err
		}
		printf("%s\n"+`"%d":%s`, comma(i), i, text)
	}
	printf("}}\n")
	return out.Flush()
}

func jointText(id core.JointID, def core.JointDef) ([]byte, error) {
	handles := map[string]fmt.Stringer{"id": id}
	for key, end := range map[string]core.BodyID{"a": def.A, "b": def.B} {
		if end != (core.BodyID{}) {
			handles[key] = end
		}
	}
	return withHandles(scene.Joint{A: scene.NoBody, B: scene.NoBody, Def: def}, handles)
}

// A listed is a character or a vehicle.
type listed struct {
	item    json.Marshaler
	handles map[string]fmt.Stringer
}

func (l listed) MarshalJSON() ([]byte, error) { return withHandles(l.item, l.handles) }

// A shapeList numbers shapes, since a world does not keep their names.
type shapeList struct {
	names map[*shape.Shape]string
	defs  []scene.Shape
}

func (l *shapeList) name(s *shape.Shape) string {
	if name, known := l.names[s]; known {
		return name
	}
	def := scene.Shape{Def: s.Def()}
	for _, child := range def.Def.Children {
		def.Children = append(def.Children, scene.Child{Shape: l.name(child.Shape), Def: child})
	}
	l.names[s], l.defs = strconv.Itoa(len(l.defs)), append(l.defs, def)
	return l.names[s]
}
