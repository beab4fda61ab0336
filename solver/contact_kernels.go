package solver

import (
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
	"github.com/skerry-physics/skerry/kernels"
)

type backend = kernels.Backend

// contactKernels is the kernels for manifolds whose points fill a C.
type contactKernels[C any] struct {
	prepare        func(backend, int, []rows.Plan, []C, []rows.Friction, []state.Manifold, []state.Motion, []rows.Inertia, []rows.Twist, *rows.Step)
	prepareImpacts func(backend, int, []rows.Plan, []C, []rows.Impact, []state.Manifold, []state.Motion, []rows.Inertia, *rows.Step)
	prepareExtras  func(backend, int, []rows.Plan, []C, []rows.Friction, []rows.Rolling, []state.Extra, []rows.Inertia, []rows.Twist, *rows.Step)
	spring         func(backend, int, []C, []rows.Twist, *rows.Step)
	relax          func(backend, int, []C, []rows.Friction, []rows.Twist, []rows.Twist, *rows.Step)
	iterate        func(backend, int, []C, []rows.Friction, []rows.Twist, *rows.Step)
	push           func(backend, int, []C, []rows.Impact, []rows.Twist, *rows.Step)
	roll           func(backend, int, []C, []rows.Rolling, []rows.Twist)
	tally          func(backend, int, []C, []rows.Friction, []rows.Impact)
	bounce         func(backend, int, []C, []rows.Impact, []rows.Twist)
	store          func(backend, int, []rows.Plan, []C, []rows.Friction, []state.Manifold, *rows.Step)
	report         func(backend, int, []rows.Plan, []rows.Impact, []state.Reaction)
}

var (
	onePoint = contactKernels[rows.Contact1]{
		prepare: backend.PrepareContacts1, prepareImpacts: backend.PrepareImpacts1, prepareExtras: backend.PrepareExtras1,
		spring: backend.SolveContacts1, relax: backend.RelaxContacts1, iterate: backend.IterateContacts1, push: backend.PushContacts1,
		roll: backend.RollContacts1, tally: backend.TallyContacts1, bounce: backend.BounceContacts1,
		store: backend.StoreContacts1, report: backend.ReportContacts1,
	}
	twoPoints = contactKernels[rows.Contact2]{
		prepare: backend.PrepareContacts2, prepareImpacts: backend.PrepareImpacts2, prepareExtras: backend.PrepareExtras2,
		spring: backend.SolveContacts2, relax: backend.RelaxContacts2, iterate: backend.IterateContacts2, push: backend.PushContacts2,
		roll: backend.RollContacts2, tally: backend.TallyContacts2, bounce: backend.BounceContacts2,
		store: backend.StoreContacts2, report: backend.ReportContacts2,
	}
	fourPoints = contactKernels[rows.Contact4]{
		prepare: backend.PrepareContacts4, prepareImpacts: backend.PrepareImpacts4, prepareExtras: backend.PrepareExtras4,
		spring: backend.SolveContacts4, relax: backend.RelaxContacts4, iterate: backend.IterateContacts4, push: backend.PushContacts4,
		roll: backend.RollContacts4, tally: backend.TallyContacts4, bounce: backend.BounceContacts4,
		store: backend.StoreContacts4, report: backend.ReportContacts4,
	}
)
