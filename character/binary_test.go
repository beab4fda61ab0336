package character

import (
	"testing"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
)

// Version 1 has been released. So will this one be: another layout then takes another version, and a conversion.
func TestTheSavedFormsKeepTheirLayouts(t *testing.T) {
	var old recordOfVersion1
	wt.Layout(t, &old, 169,
		&old.Version, &old.Body, &old.Mask, &old.Radius, &old.Height, &old.StepHeight, &old.MaxSlope, &old.Mass, &old.Strength,
		&old.Walk, &old.Jump, &old.Position, &old.Velocity, &old.Drift, &old.Ground, &old.GroundNormal, &old.Foothold, &old.Anchor)
	var r record
	s := &r.Settings
	wt.Layout(t, &r, 138, &r.Version, &r.Body, &s.Radius, &s.Height, &s.StepHeight, &s.MaxSlope, &s.Mass, &s.Strength,
		&s.StepDown, &s.Gravity, &s.OwnStepDown, &s.OwnGravity, &s.Cylinder, &s.Up, &s.Volume, &s.Origin,
		&r.Pace, &r.Leap, &r.Stirred, &r.Legs, &r.Leg, &r.Elapsed, &r.Repeat)
	var l Leg
	wt.Layout(t, &l, 40, &l.Seconds, &l.Walk, &l.Jump)
	var m motion
	wt.Layout(t, &m, 213, &m.Position, &m.Rotation, &m.Velocity, &m.Drift, &m.Slide, &m.Centre, &m.Sent, &m.Stance, &m.Ground,
		&m.GroundNormal, &m.GroundVelocity, &m.Foothold, &m.Anchor, &m.Belt, &m.Thrown, &m.Held, &m.Borne,
		&m.Crushed, &m.Crusher, &m.CrusherNormal, &m.CrusherOffset, &m.Touches)
	var c touch
	wt.Layout(t, &c, 46, &c.Body, &c.Child, &c.Triangle, &c.Material, &c.Point, &c.Normal, &c.Began, &c.Pushed)
}

func TestACharacterThatFallsForEverCanStillBeSaved(t *testing.T) {
	w := wt.New(t, wt.Earth(core.Soft))
	faller := wt.Must(New(w.World, Def{Radius: 0.3, Height: 1.8}))
	for range 100 {
		w.OK(w.Step(1000))
	}
	var read Character
	w.OK(read.UnmarshalBinary(wt.Must(faller.AppendBinary(nil))))
	w.Near("its height", read.State().Position[1], -maxCoordinate, 0.01*maxCoordinate)
	w.That(read.State() == faller.State(), "it is read as %+v, and was %+v", read.State(), faller.State())
}
