package core

// Def returns the settings that affect the world's results as they are now, with every default filled in.
func (w *World) Def() WorldDef {
	s, sleep := w.settings.solver, w.settings.sleep
	def := WorldDef{
		Gravity: w.settings.gravity,
		Solver: SolverSettings{
			Substeps: int(s.Substeps), ContactHertz: s.ContactHertz, ContactDampingRatio: s.ContactDampingRatio,
			JointHertz: s.JointHertz, JointDampingRatio: s.JointDampingRatio, MaxPushSpeed: s.MaxPushSpeed,
			Iterations: int(s.Iterations), ERP: &s.ERP, WarmStart: &s.WarmStart, SplitThreshold: &s.SplitThreshold, TurnERP: &s.TurnERP,
			BounceThreshold: &s.BounceThreshold,
		},
		Sleep:  SleepSettings{Disabled: !sleep.Enabled, Speed: float64(sleep.Speed), Time: float64(sleep.Time)},
		Events: EventSettings{Enabled: w.data.Uses.Reports, ImpactSpeed: new(float64(w.settings.impactSpeed))},
	}
	if s.Split {
		def.Solver.Mode = Split
	}
	return def
}
