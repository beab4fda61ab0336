package sim

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/server/internal/refusal"
)

func (e *editor) character(edit object) (*character.Character, error) {
	id, err := e.body(edit, "id")
	found := e.actors().characters[id].Character
	if err == nil && found == nil {
		err = refusal.Stale.Errorf("id: the body %v is not a character", id)
	}
	return found, err
}

func (e *editor) addCharacter(edit object) error {
	var def scene.Character
	body, err := e.readActor(edit, "character", "body", &def)
	if err != nil {
		return err
	}
	if err := e.findOutline(&def); err != nil {
		return err
	}
	add := func() (core.BodyID, error) {
		added, err := def.AddTo(e.World, body)
		if err != nil {
			return core.BodyID{}, under("character", err)
		}
		e.index.putCharacter(added)
		return added.Body(), nil
	}
	if def.Body != nil {
		_, err = add()
	} else {
		bodies := table[core.BodyID]{core.BodyIDFromUint64, e.World.HasBody, e.removeWhole}
		body, err = bodies.addAs(e.bodies, len(e.change.Bodies), add)
		e.change.Bodies = append(e.change.Bodies, body)
	}
	if err != nil {
		return err
	}
	return e.reshape(body, cmp.Or(def.Name, e.nameOf(body)))
}

// findOutline gives a character the shape that it names, if it names one.
func (e *editor) findOutline(c *scene.Character) (err error) {
	if c.Shape != "" {
		c.Def.Shape, err = e.shapeNamed(c.Shape, e.batch)
	}
	return under("character.shape", err)
}

// reshape notes that a character's body has a new shape.
func (e *editor) reshape(id core.BodyID, name string) error {
	body, err := e.World.Body(id)
	if err == nil {
		e.change.newShapes[body.Shape] = true
		e.touch(id, name, true)
	}
	return err
}

func (e *editor) updateCharacter(edit object) error {
	c, err := e.character(edit)
	var changes object
	if err = cmp.Or(err, edit.read("character", &changes)); err != nil {
		return err
	}
	def, err := c.Def(e.World)
	if err != nil {
		return err
	}
	switch {
	case changes["body"] != nil:
		return refusal.Unsupported.Errorf(`character: its "body" cannot change`)
	case changes["script"] != nil && changes["walk"] != nil, changes["script"] == nil && changes["repeat"] != nil:
		return refusal.Malformed.Errorf(`character: give either "walk", or a "script" and whether to "repeat" it`)
	}
	changed := scene.Character{Name: e.nameOf(c.Body()), Def: def}
	if err := patch(&changed, changes); err != nil {
		return under("character", err)
	}
	if changes["shape"] == nil {
		changed.Def.Shape = def.Shape
	} else if err := e.findOutline(&changed); err != nil {
		return err
	}
	err = cmp.Or(c.SetDef(e.World, changed.Def), c.Face(changed.Facing)) // zero leaves it facing as it does
	if changes["walk"] != nil {
		err = cmp.Or(err, c.Walk(changed.Walk))
	} else if changes["script"] != nil {
		err = cmp.Or(err, c.Follow(changed.Script, changed.Repeat))
	}
	if err != nil {
		return under("character", err)
	}
	e.index.putCharacter(c)
	return e.reshape(c.Body(), changed.Name)
}

// give passes the value of a key to a setter, if the edit has it.
func give[V any](edit object, key string, set func(V) error) error {
	var value *V
	if err := edit.read(key, &value); err != nil || value == nil {
		return err
	}
	return under(key, set(*value))
}

func (e *editor) driveCharacter(edit object) error {
	c, err := e.character(edit)
	if err != nil {
		return err
	}
	teleport := func(position mgl64.Vec3) error {
		e.touch(c.Body(), e.nameOf(c.Body()), false)
		return c.Teleport(e.World, position)
	}
	resize := func(size [2]float64) error {
		if def, err := c.Def(e.World); err != nil || size == [2]float64{def.Radius, def.Height} {
			return err // so that a client may say it in every tick
		}
		if done, err := c.Resize(e.World, size[0], size[1]); !done {
			return err
		}
		return e.reshape(c.Body(), e.nameOf(c.Body()))
	}
	return cmp.Or(give(edit, "position", teleport), give(edit, "up", c.SetUp), give(edit, "size", resize), give(edit, "facing", c.Face),
		give(edit, "velocity", c.SetVelocity), give(edit, "walk", c.Walk), give(edit, "jump", c.Jump))
}

func (e *editor) removeCharacter(edit object) error {
	if _, err := e.character(edit); err != nil {
		return err
	}
	return e.removeBody(edit)
}

// CharacterState is [character.State], with the character's size and contacts.
type CharacterState struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
	Pose
	Velocity       mgl64.Vec3         `json:"velocity"`
	Size           [2]float64         `json:"size"`
	Stance         string             `json:"stance"`
	Ground         *string            `json:"ground"`
	GroundNormal   mgl64.Vec3         `json:"groundNormal"`
	GroundPoint    mgl64.Vec3         `json:"groundPoint"`
	GroundVelocity mgl64.Vec3         `json:"groundVelocity"`
	Crushed        float64            `json:"crushed"`
	Crusher        *string            `json:"crusher"`
	Contacts       []characterContact `json:"contacts"`
}

type characterContact struct {
	contactSide
	Material int        `json:"material"`
	Point    mgl64.Vec3 `json:"point"`
	Normal   mgl64.Vec3 `json:"normal"`
	Began    bool       `json:"began"`
}

func (r *reader) characterState(id core.BodyID) *CharacterState {
	c := r.actors().characters[id].Character
	if c == nil {
		return nil
	}
	def, err := c.Def(r.World)
	if err != nil {
		return nil
	}
	now := c.State()
	state := &CharacterState{
		ID: id.String(), Name: r.change.nameOf(id, r.Sim), Pose: poseOf(core.Pose{Position: now.Position, Rotation: now.Rotation}),
		Velocity: now.Velocity, Size: [2]float64{def.Radius, def.Height}, Stance: now.Stance.String(), Crushed: now.Crushed, Crusher: optionalHandle(now.Crusher),
		Ground: optionalHandle(now.Ground), GroundNormal: now.GroundNormal, GroundPoint: now.GroundPoint, GroundVelocity: now.GroundVelocity,
	}
	for _, t := range c.Contacts(nil) {
		state.Contacts = append(state.Contacts, characterContact{contactSide{t.Body.String(), t.Child, t.Triangle}, t.Material, t.Point, t.Normal, t.Began})
	}
	return state
}

// describeCharacter returns one as a scene has it.
func (s *Sim) describeCharacter(id core.BodyID) (described scene.Character, err error) {
	c := s.actors().characters[id]
	described = scene.Character{Name: s.names[id], Facing: c.Facing()}
	if described.Script, described.Repeat = c.Script(); len(described.Script) == 0 {
		described.Walk = c.Walking()
	}
	described.Def, err = c.Def(s.World)
	return described, err
}
