package core

type jointBook struct{}

func (b *jointBook) beginCall() {}

func (w *World) prepareJoints() {}

func (w *World) breakJoints() {}
