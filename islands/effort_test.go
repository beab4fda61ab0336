package islands

import (
	"slices"
	"testing"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/parallel"
)

// doubling has a stiffness of 1 at four substeps, and four times as much for each doubling, up to so many.
type doubling uint8

func (most doubling) Effort(effort uint8) (substeps int32, stiffness float32) {
	effort = min(effort, uint8(most))
	return 4 << effort, float32(int(1) << (2 * effort))
}

func (doubling) Rate(substeps int32) float32 { return 60 * float32(substeps) }

// chains is islands of bodies, each of which touches the next. Its contacts are numbered from 1, island by island.
type chains struct {
	*state.State
	schedule *Islands
}

func newChains(most doubling, contacts ...int) chains {
	t := state.New()
	c := chains{t, New(
		Reads{Awake: &t.Awake, Kinematic: &t.Kinematic, Mass: access.To(&t.Mass), Graph: access.GraphOf(t), Clock: &t.Clock, Step: &soa.Step{Gravity: math32.V(0, -10, 0)}},
		Writes{Bodies: access.To(&t.Bodies), Motion: access.To(&t.Motion), Links: access.To(&t.Links), JointLinks: access.To(&t.JointLinks), Manifolds: access.To(&t.Manifolds)},
		nil, graph{}, loop.On(parallel.NewPool(1).NewRunner()), 1<<20)}
	c.schedule.Efforts = most
	for _, count := range contacts {
		for i := range count + 1 {
			body := t.NewBody()
			t.Bodies[body].Type, t.Bodies[body].Mass, t.Motion[body].Linear.X = state.Dynamic, 1, 1
			if t.SetAwake(body, true); i > 0 {
				id := t.AddContacts(1)
				t.Links[id], t.Manifolds[id] = state.Link{A: body - 1, B: body, Scheduling: state.Scheduling{Rows: state.OnePoint}}, state.Manifold{}
			}
		}
	}
	c.schedule.Rebuild()
	c.schedule.Update(nil)
	return c
}

// tick stands in for the solver, which has stored the manifolds' needs, and lays the islands out for the next one.
func (c chains) tick() {
	for _, batch := range c.schedule.Batches {
		batch.Strained.Store(slices.ContainsFunc(batch.edges, func(e edge) bool { return max(c.Manifolds[e.id].Sinking, c.Manifolds[e.id].Buckling) > 1 }))
	}
	c.schedule.ChooseEffort(nil)
	c.schedule.Update(nil)
}

// effortAt returns that of the batch which holds a contact.
func (c chains) effortAt(id int) uint8 {
	_, batch := c.schedule.Find(c.Links[id].A)
	return batch.Effort
}

func TestEffortRisesAtOnceHoldsAndFallsByHalves(t *testing.T) {
	for name, need := range map[string]func(m *state.Manifold) *float32{
		"buckling": func(m *state.Manifold) *float32 { return &m.Buckling },
		"sinking":  func(m *state.Manifold) *float32 { return &m.Sinking },
	} {
		c := newChains(5, 3, 3)
		for i, step := range []struct {
			need float32
			want uint8
		}{
			{1, 0}, {1.1, 1}, {4, 1}, {60, 3}, // as much as it needs
			{15, 3}, {8.1, 3}, {7.9, 2}, // half would do, but has to be ample
			{0, 1}, {0, 0}, {0, 0},
			{1e9, map[string]uint8{"buckling": 5, "sinking": 3}[name]}, // sinking counts for at most 64 times the stiffness
			{1e9, 5}, {1e9, 5},
		} {
			for id := 1; id <= 3; id++ {
				*need(&c.Manifolds[id]) = step.need
			}
			c.tick()
			for id, want := range []uint8{step.want, step.want, step.want, 0, 0, 0} {
				if batch, kept := c.effortAt(id+1), c.Links[id+1].Effort; batch != want || kept != want {
					t.Fatalf("%s, step %d: contact %d is solved with effort %d and keeps %d, want %d", name, i, id+1, batch, kept, want)
				}
			}
		}
	}
}

func TestWhatOneContactMayAskOfItsIsland(t *testing.T) {
	for name, c := range map[string]struct {
		contacts int
		needs    state.Manifold
		want     uint8
	}{
		"it may sink ten times as far as the mean": {100, state.Manifold{Sinking: 9}, 0},
		"and no further":                   {100, state.Manifold{Sinking: 11}, 1},
		"a crushed one gets two doublings": {100, state.Manifold{Sinking: state.Absent}, 2},
		"one that would buckle gets all":   {100, state.Manifold{Buckling: 1000}, 5},
		"but for a bound on the work":      {8193, state.Manifold{Buckling: state.Absent}, 7}, // 8,193 × 1,024 substeps would pass 2²³
	} {
		island := newChains(state.MostEffort, c.contacts)
		island.Manifolds[c.contacts/2] = c.needs
		for tick := range 4 {
			if island.tick(); island.effortAt(1) != c.want {
				t.Errorf("%s: the effort after tick %d is %d, want %d", name, tick, island.effortAt(1), c.want)
			}
		}
	}
}

func TestEffortIsKeptInTheContacts(t *testing.T) {
	c := newChains(5, 3)
	c.Manifolds[2].Buckling = 60
	c.tick()
	c.schedule.Rebuild()
	if c.schedule.Update(nil); c.effortAt(1) != 3 {
		t.Errorf("a schedule made anew has effort %d, want 3", c.effortAt(1))
	}
}

func TestBodiesPutInPlaceArePresumedToNeedEffort(t *testing.T) {
	for name, c := range map[string]struct {
		size, mass, speed float32
		want              uint8
	}{
		// The need is 32 weights, or the ratio of masses, × 10 m/s² over 4% of the size.
		"large":  {1000, 1, 0, 2},
		"small":  {10, 1, 0, 5},
		"heavy":  {1000, 200, 0, 3},
		"moving": {10, 1, 1, 0},
	} {
		pair := newChains(state.MostEffort, 1)
		b := pair.Links[1].B
		pair.Links[1].Colour, pair.Motion[pair.Links[1].A].Linear.X = 0, 0
		pair.Manifolds[1].Size, pair.Bodies[b].Mass, pair.Motion[b].Linear.X = c.size, float64(c.mass), c.speed
		if pair.schedule.presumeEffort(1); pair.Links[1].Effort != c.want {
			t.Errorf("%s: the effort is %d, want %d", name, pair.Links[1].Effort, c.want)
		}
	}
}
