package bvh

import "github.com/skerry-physics/skerry/internal/geom"

// stackSize fits the siblings left behind at each level, and one whole vector stored past them.
const stackSize = (width-1)*maxDepth + width

// overlapWalk is a box query that pauses when found is nearly full. The assembly knows its layout.
type overlapWalk struct {
	depth int
	found [8 * width]int32
	stack [stackSize]int32
}

func overlapping(nodes []node, root int32, box *geom.Box, out []int32, vector bool) []int32 {
	var w overlapWalk
	w.stack[0], w.depth = root, 1
	for w.depth > 0 {
		var count int
		if vector {
			count = overlapVector(&nodes[0], box, &w)
		} else {
			count = overlapPlain(nodes, box, &w)
		}
		out = append(out, w.found[:count]...)
	}
	return out
}

// overlapPlain continues w, and returns how many items it put in w.found.
func overlapPlain(nodes []node, box *geom.Box, w *overlapWalk) (count int) {
	for w.depth > 0 && count <= len(w.found)-width {
		w.depth--
		n := &nodes[w.stack[w.depth]]
		for lane, child := range &n.child {
			switch {
			case child == 0 || !n.overlaps(lane, box):
			case child < 0:
				w.found[count] = ^child
				count++
			default:
				w.stack[w.depth] = child
				w.depth++
			}
		}
	}
	return count
}

func (n *node) overlaps(lane int, b *geom.Box) bool {
	p := &n.planes
	return p[0][lane] <= b.Max.X && b.Min.X <= p[3][lane] &&
		p[2][lane] <= b.Max.Z && b.Min.Z <= p[5][lane] &&
		p[1][lane] <= b.Max.Y && b.Min.Y <= p[4][lane]
}
