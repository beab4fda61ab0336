package solver

import (
	"slices"
	"sort"

	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// In constraints: the largest world that gains from company, and the load at which a batch's lanes are full enough.
const (
	largestMember = 128
	fullBatch     = 320
)

// mostAxes bounds a member's table of those, which is copied whole.
const mostAxes = 3 * largestMember

// MultiWorldBatch solves the constraints of several tiny worlds as one batch, since each alone would leave most lanes
// empty. It copies their records into a state of its own, and the results back. They are the bits that each would get
// alone.
type MultiWorldBatch struct {
	tables  *state.State
	own     *Solver // works on those
	merger  *islands.Merger
	members []member
	solved  *islands.Batch // or nil
	work    islands.Work
}

// member is a world in a batch.
type member struct {
	*Solver
	*islands.Outline
	first, end slots // in the batch's tables
}

// slots is a place in each kind of table.
type slots struct{ body, contact, joint, axis int }

// NewMultiWorldBatch returns an empty batch that works in scratch.
func NewMultiWorldBatch(scratch *Scratch) *MultiWorldBatch {
	c := &MultiWorldBatch{tables: state.New(), merger: islands.NewMerger()}
	t := c.tables
	c.own = &Solver{
		Reads: Reads{Mass: access.To(&t.Mass), Extent: access.To(&t.Extent), Uses: &t.Uses},
		Writes: Writes{
			Motion: access.To(&t.Motion), Manifolds: access.To(&t.Manifolds), Extras: access.To(&t.Extras), Reactions: access.To(&t.Reactions),
			Joints: access.To(&t.Joints), JointExtras: access.To(&t.JointExtras), JointAxes: access.To(&t.JointAxes), Step: new(soa.Step),
		},
	}
	c.own.schedule = c.merger.Schedule()
	c.own.workers = []*worker{{pool: pool{Solver: c.own, Scratch: scratch}}}
	return c
}

// Gains reports whether a world that is ready for [Solver.Solve] is tiny, and can be solved with others.
func Gains(s *Solver) bool {
	if len(s.schedule.Batches) != 1 {
		return false
	}
	batch := s.schedule.Batches[0]
	return batch.Size() <= largestMember && len(*s.JointAxes) <= mostAxes && len(batch.Hubs) == 0 && batch.Blocks[state.CustomJoint]+batch.Blocks[state.ActionSupport] == 0 &&
		!slices.ContainsFunc(batch.Colours, func(c islands.Colour) bool { return c.InOrder })
}

// Add takes in a world that [Gains], unless it is unlike those that it holds, and reports whether it did.
// [MultiWorldBatch.Solve] and [MultiWorldBatch.Release] must then come before the world's own Solve.
func (c *MultiWorldBatch) Add(s *Solver) bool {
	work, own, first := s.schedule.Batches[0].Work, c.own, slots{1, 1, 1, 1}
	if len(c.members) == 0 {
		*own.Step, own.settings, own.dt, *own.Uses, own.Backend, c.work = *s.Step, s.settings, s.dt, *s.Uses, s.Backend, work
	} else if first = c.members[len(c.members)-1].end; c.work != work || !own.stepsLike(s) {
		return false
	}
	o := c.merger.Add(s.schedule)
	end := slots{first.body + len(o.Bodies), first.contact + len(o.Contacts), first.joint + len(o.JointSlots), first.axis + len(*s.JointAxes)}
	c.members = append(c.members, member{s, o, first, end})
	c.fit(end)
	c.copyIn(&c.members[len(c.members)-1])
	return true
}

// stepsLike needs no more of Step, since the rest follows from the settings.
func (s *Solver) stepsLike(other *Solver) bool {
	return s.dt == other.dt && s.Step.Gravity == other.Step.Gravity && s.Step.HasForces == other.Step.HasForces && s.settings == other.settings &&
		*s.Uses == *other.Uses && s.Backend == other.Backend
}

// IsFull reports whether more worlds would cost more in the cache than they gain in the lanes. Like trees have a lane each, so
// it holds out for a whole vector of them while it can.
func (c *MultiWorldBatch) IsFull() bool {
	const vector = 8
	return c.merger.Size() >= 2*fullBatch || c.merger.Size() >= fullBatch && (!c.work.Exact || len(c.members)%vector == 0)
}

// Solve takes the constrained bodies of its worlds through the tick, unless it has done so. A world that found no company is
// left to do it itself.
func (c *MultiWorldBatch) Solve() {
	if len(c.members) > 1 && c.solved == nil {
		c.solved = c.merger.Batch()
		c.own.workers[0].solve(c.solved, 0)
		c.handOverOutcomes()
	}
}

// Release gives the world that was added last its results, and takes it out. Its [Solver.Solve] does the rest, and finds them
// in the cache.
func (c *MultiWorldBatch) Release() {
	last := len(c.members) - 1
	if c.solved != nil {
		c.copyBack(&c.members[last])
	}
	if c.members[last], c.members = (member{}), c.members[:last]; last == 0 {
		c.solved = nil
		c.merger.Reset()
	}
}

func (c *MultiWorldBatch) fit(end slots) {
	t, own := c.tables, c.own
	if n := end.body; n > len(own.Starts) {
		t.Motion, t.Mass, t.Extent = state.Extended(t.Motion, n), state.Extended(t.Mass, n), state.Extended(t.Extent, n)
		own.Forces, own.Starts = state.Extended(own.Forces, n), state.Extended(own.Starts, n)
	}
	if n := end.contact; n > len(t.Reactions) {
		t.Manifolds, t.Extras, t.Reactions = state.Extended(t.Manifolds, n), state.Extended(t.Extras, n), state.Extended(t.Reactions, n)
	}
	t.Joints, t.JointExtras, t.JointAxes = state.Extended(t.Joints, end.joint), state.Extended(t.JointExtras, end.joint), state.Extended(t.JointAxes, end.axis)
}

// copyIn brings a world's records to the batch, while they are in the cache.
func (c *MultiWorldBatch) copyIn(m *member) {
	t, first := c.tables, m.first
	dynamic := m.Bodies[:m.schedule.Batches[0].Dynamic]
	gather(t.Motion[first.body:], *m.Motion, dynamic, m.BodiesInRun)
	gather(t.Motion[first.body+len(dynamic):], *m.Motion, m.Bodies[len(dynamic):], false)
	gather(t.Mass[first.body:], *m.Mass, dynamic, m.BodiesInRun)
	gather(t.Extent[first.body:], *m.Extent, dynamic, m.BodiesInRun)
	if m.Step.HasForces != 0 {
		gather(c.own.Forces[first.body:], m.Forces, m.Bodies, false)
	}
	if gather(t.Manifolds[first.contact:], *m.Manifolds, m.Contacts, false); t.Uses.Extras {
		gather(t.Extras[first.contact:], *m.Extras, m.Contacts, false)
	}
	gather(t.Joints[first.joint:], *m.Joints, m.JointSlots, m.JointsInRun)
	copy(t.JointAxes[first.axis:], *m.JointAxes)
	theirs, ours, shift := *m.JointExtras, t.JointExtras[first.joint:m.end.joint], int32(first.axis)
	shifted := func(axis int32) int32 { return axis + shift&^(axis>>31) } // None stays
	for i, joint := range m.JointSlots {
		if int(joint) < len(theirs) {
			from, to := &theirs[joint], &ours[i]
			*to = *from
			a := &from.Axes
			to.Axes = [6]int32{shifted(a[0]), shifted(a[1]), shifted(a[2]), shifted(a[3]), shifted(a[4]), shifted(a[5])}
		}
	}
}

// copyBack returns those that solving has changed.
func (c *MultiWorldBatch) copyBack(m *member) {
	t, first, batch := c.tables, m.first, m.schedule.Batches[0]
	if m.solvedTogether = true; batch.Strained.Load() != c.solved.Strained.Load() {
		batch.Strained.Store(c.solved.Strained.Load())
	}
	scatter(*m.Motion, t.Motion[first.body:], m.Bodies[:batch.Dynamic], m.BodiesInRun)
	if scatter(*m.Manifolds, t.Manifolds[first.contact:], m.Contacts, false); t.Uses.Extras {
		scatter(*m.Extras, t.Extras[first.contact:], m.Contacts, false)
	}
	if t.Uses.Reports {
		scatter(*m.Reactions, t.Reactions[first.contact:], m.Contacts, false)
	}
	scatter(*m.Joints, t.Joints[first.joint:], m.JointSlots, m.JointsInRun)
	copy(*m.JointAxes, t.JointAxes[first.axis:m.end.axis])
	theirs, ours := *m.JointExtras, t.JointExtras[first.joint:m.end.joint]
	for i, joint := range m.JointSlots {
		if int(joint) < len(theirs) {
			from, to := &ours[i], &theirs[joint]
			to.Impulse, to.Dt = from.Impulse, from.Dt
			to.AngularImpulse = from.AngularImpulse
		}
	}
}

// gather copies the records in some slots of a world's table to the start of the batch's, and scatter copies them back. Slots
// that are a run go at once.
func gather[Record any](merged, world []Record, slots []int32, run bool) {
	if run {
		copy(merged[:len(slots)], world[slots[0]:])
		return
	}
	for i, slot := range slots {
		merged[i] = world[slot]
	}
}

func scatter[Record any](world, merged []Record, slots []int32, run bool) {
	if run {
		copy(world[slots[0]:], merged[:len(slots)])
		return
	}
	for i, slot := range slots {
		world[slot] = merged[i]
	}
}

// handOverOutcomes tells the members what solving has noted about their bodies and joints.
func (c *MultiWorldBatch) handOverOutcomes() {
	w := c.own.workers[0]
	ofBody := func(slot int32) (*member, int32) {
		m := c.memberWith(func(end *slots) bool { return int(slot) < end.body })
		return m, m.Bodies[int(slot)-m.first.body]
	}
	for _, slot := range w.fast {
		m, body := ofBody(slot)
		m.Starts = soa.Resized(m.Starts, len(*m.Motion))
		m.Starts[body], m.workers[0].fast = c.own.Starts[slot], append(m.workers[0].fast, body)
	}
	for _, slot := range w.failed {
		m, body := ofBody(slot)
		m.workers[0].failed = append(m.workers[0].failed, body)
	}
	for _, slot := range w.pushed {
		m, body := ofBody(slot)
		m.workers[0].pushed = append(m.workers[0].pushed, body)
	}
	w.fast, w.failed, w.pushed = w.fast[:0], w.failed[:0], w.pushed[:0]
	handOver := func(listOf func(*worker) *[]int32) {
		for _, slot := range *listOf(w) {
			m := c.memberWith(func(end *slots) bool { return int(slot) < end.joint })
			list := listOf(m.workers[0])
			*list = append(*list, m.JointSlots[int(slot)-m.first.joint])
		}
		*listOf(w) = (*listOf(w))[:0]
	}
	handOver(func(w *worker) *[]int32 { return &w.broken })
	handOver(func(w *worker) *[]int32 { return &w.driving })
	handOver(func(w *worker) *[]int32 { return &w.unsettled })
}

// memberWith returns the first whose slots end beyond some slot.
func (c *MultiWorldBatch) memberWith(beyond func(end *slots) bool) *member {
	return &c.members[sort.Search(len(c.members), func(i int) bool { return beyond(&c.members[i].end) })]
}
