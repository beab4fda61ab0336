package scene

import (
	"cmp"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
)

// Character is a character of a scene.
type Character struct {
	Name  string // of its body
	Body  *int   // the index of a body that it takes over, so that joints can name it; nil for a new one
	Shape string // the name of one of the scene's shapes, from which it sets Def.Shape; empty for a capsule or a cylinder
	Def   character.Def

	Facing   vec3 // zero means +Z
	Velocity vec3 // m/s apart from walking
	Walk     vec3 // m/s
	Script   []character.Leg
	Repeat   bool
}

var characterCodec = object(fields[Character]{
	key("name", text, func(c *Character) *string { return &c.Name }),
	key("body", optional(whole(0, maxBodies-1)), func(c *Character) **int { return &c.Body }),
	key("position", point, func(c *Character) *vec3 { return &c.Def.Position }),
	key("radius", positive, func(c *Character) *float64 { return &c.Def.Radius }),
	key("height", positive, func(c *Character) *float64 { return &c.Def.Height }),
	key("cylinder", boolean, func(c *Character) *bool { return &c.Def.Cylinder }),
	key("shape", text, func(c *Character) *string { return &c.Shape }),
	key("up", direction, func(c *Character) *vec3 { return &c.Def.Up }),
	key("facing", direction, func(c *Character) *vec3 { return &c.Facing }),
	key("stepHeight", nonNegative, func(c *Character) *float64 { return &c.Def.StepHeight }),
	key("stepDown", optional(nonNegative), func(c *Character) **float64 { return &c.Def.StepDown }),
	key("maxSlope", positive, func(c *Character) *float64 { return &c.Def.MaxSlope }),
	key("gravity", optional(anyNumber), func(c *Character) **float64 { return &c.Def.Gravity }),
	key("mass", nonNegative, func(c *Character) *float64 { return &c.Def.Mass }),
	key("strength", nonNegative, func(c *Character) *float64 { return &c.Def.Strength }),
	key("friction", optional(nonNegative), func(c *Character) **float64 { return &c.Def.Friction }),
	key("filter", optional(filter), func(c *Character) **core.Filter { return &c.Def.Filter }),
	key("user", userValue, func(c *Character) *uint64 { return &c.Def.User }),
	key("velocity", vector, func(c *Character) *vec3 { return &c.Velocity }),
	key("walk", vector, func(c *Character) *vec3 { return &c.Walk }),
	key("script", listOf(strideCodec, maxLegs), func(c *Character) *[]character.Leg { return &c.Script }),
	key("repeat", boolean, func(c *Character) *bool { return &c.Repeat }),
})

var strideCodec = object(fields[character.Leg]{
	required(key("seconds", positive, func(l *character.Leg) *float64 { return &l.Seconds })),
	key("walk", vector, func(l *character.Leg) *vec3 { return &l.Walk }),
	key("jump", nonNegative, func(l *character.Leg) *float64 { return &l.Jump }),
})

// AddCharacter adds a character, keeps what it points to, and returns its index.
func (s *Scene) AddCharacter(c Character) int {
	s.characters = append(s.characters, c)
	return len(s.characters) - 1
}

// NumCharacters returns the number of characters.
func (s *Scene) NumCharacters() int { return len(s.characters) }

// Characters returns those of the instance's world, in the order in which they were added.
func (in *Instance) Characters() []*character.Character { return character.In(in.World) }

// MarshalJSON returns the character as it stands in a file.
func (c Character) MarshalJSON() ([]byte, error) { return characterCodec.write(nil, &c), nil }

// UnmarshalJSON reads one character with the keys, checks and messages of a file.
func (c *Character) UnmarshalJSON(text []byte) error { return readItem(characterCodec, text, c) }

// AddTo adds the character to a world with its controls: on the given body or, if that is zero, on a new one.
func (c *Character) AddTo(w *core.World, body core.BodyID) (added *character.Character, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if body == (core.BodyID{}) {
		added, err = character.New(w, c.Def)
	} else {
		added, err = character.NewOn(w, body, c.Def)
	}
	if err != nil {
		return nil, err
	}
	return added, c.control(added)
}

func (c *Character) control(added *character.Character) error {
	if err := added.Face(c.Facing); err != nil {
		return atKey("facing", &fault{cause: err})
	}
	if err := added.SetVelocity(c.Velocity); err != nil {
		return atKey("velocity", &fault{cause: err})
	}
	if err := added.Walk(c.Walk); err != nil {
		return atKey("walk", &fault{cause: err})
	}
	if err := added.Follow(c.Script, c.Repeat); err != nil {
		return atKey("script", &fault{cause: err})
	}
	return nil
}

func (c *Character) check() error {
	switch {
	case len(c.Script) > 0 && c.Walk != (vec3{}):
		return faultf(`a character takes "walk" or a "script", not both`)
	case c.Def.Shape != nil:
	case c.Shape != "":
		return atKey("shape", faultf("%s has not been looked up", quote(c.Shape)))
	case c.Def.Radius == 0:
		return faultf(`the key "radius" is missing, and there is no "shape"`)
	case c.Def.Height == 0:
		return faultf(`the key "height" is missing, and there is no "shape"`)
	}
	if err := c.Def.Check(); err != nil {
		return &fault{cause: err}
	}
	return c.control(new(character.Character))
}

// findShape is for a scene whose shapes have been built.
func (c *Character) findShape(shapes *shapeTable) error {
	if c.Def.Shape = nil; c.Shape == "" {
		return nil
	}
	i, known := shapes.index[c.Shape]
	if !known {
		return atKey("shape", shapes.unknown(c.Shape))
	}
	c.Def.Shape = shapes.entries[i].built
	return nil
}

func (s *Scene) checkCharacters() error {
	taken := map[int]bool{}
	for i := range s.characters {
		c := &s.characters[i]
		err := cmp.Or(c.findShape(&s.shapes), c.check())
		switch {
		case c.Body == nil:
		case *c.Body < 0 || *c.Body >= s.NumBodies():
			err = atKey("body", faultf("%d is not the index of a body: there are %d", *c.Body, s.NumBodies()))
		case taken[*c.Body]:
			err = atKey("body", faultf("%d is already another character's", *c.Body))
		default:
			taken[*c.Body] = true
		}
		if err != nil {
			return atKey("characters", atIndex(i, err))
		}
	}
	return nil
}

func (s *Scene) addCharacters(in *Instance) error {
	for i := range s.characters {
		c, index, body := &s.characters[i], len(in.Bodies), core.BodyID{}
		if c.Body != nil {
			index, body = *c.Body, in.Bodies[*c.Body]
		}
		added, err := c.AddTo(in.World, body)
		if err != nil {
			return atKey("characters", atIndex(i, err))
		}
		if c.Body == nil {
			in.Bodies = append(in.Bodies, added.Body())
		}
		if c.Name != "" {
			in.Names[index] = c.Name
		}
	}
	return nil
}

// addCharacters leaves out those whose body has been removed, since they do nothing.
func (e *exporter) addCharacters() {
	for _, c := range character.In(e.world) {
		def, stale := c.Def(e.world)
		if stale != nil {
			continue
		}
		described := Character{Body: new(e.indices[c.Body()]), Def: def, Facing: c.Facing(), Velocity: c.State().Coasting}
		if def.Shape != nil {
			described.Shape = e.shape(def.Shape)
		}
		if described.Script, described.Repeat = c.Script(); len(described.Script) == 0 {
			described.Walk = c.Walking()
		}
		e.AddCharacter(described)
	}
}
