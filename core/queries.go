package core

type queries struct{}
