package islands

import "sync/atomic"

// forest is a union-find structure that many workers may use at once. Each entry is a body's parent, or the body
// itself at a root. A root is only ever linked to a smaller one, so an island's root is its lowest slot whatever the
// timing.
type forest []int32

// find returns a body's root, and halves the path to it. Any ancestor is a valid parent, so a lost race does no harm.
func (f forest) find(body int32) int32 {
	parent := atomic.LoadInt32(&f[body])
	for {
		grandparent := atomic.LoadInt32(&f[parent])
		if grandparent == parent {
			return parent
		}
		atomic.StoreInt32(&f[body], grandparent)
		body, parent = parent, grandparent
	}
}

func (f forest) unite(a, b int32) {
	for {
		a, b = f.find(a), f.find(b)
		if a == b || atomic.CompareAndSwapInt32(&f[max(a, b)], max(a, b), min(a, b)) {
			return
		}
	}
}
