package core

type sweeps struct{}

func (w *World) sweepFastBodies() {}
