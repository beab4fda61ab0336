package collide

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/rows"
)

// Hulls holds polyhedra in the form that kernels read. The zero value is empty and ready for use. It must not change
// while Run reads it.
type Hulls struct {
	hulls    []rows.Hull
	clusters []rows.Cluster
	fans     []rows.Fan
	faces    []rows.HullFace
}

// Reset forgets every hull, and keeps the memory.
func (h *Hulls) Reset() {
	*h = Hulls{h.hulls[:0], h.clusters[:0], h.fans[:0], h.faces[:0]}
}

// Add copies a polyhedron into the tables, and returns the number that goes into rows.Convex.Hull.
func (h *Hulls) Add(p *collider.Polyhedron) int32 {
	around := cornersByVertex(p)
	fans := make([]int32, len(p.Vertices))
	for v, corners := range around {
		fans[v] = int32(len(h.fans))
		h.addFans(p, v, corners)
	}
	for _, face := range p.Faces {
		record := rows.HullFace{Normal: face.Normal, Count: face.Count}
		for i := range record.Corners {
			record.Corners[i] = p.Vertices[p.Loops[face.First+min(int32(i), face.Count-1)]]
		}
		h.faces = append(h.faces, record)
	}

	resolution, lists := mapDirections(p, around)
	depth := clustersFor(lists)
	h.hulls = append(h.hulls, rows.Hull{First: int32(len(h.clusters)), Depth: int32(depth), Resolution: float32(resolution)})
	for _, list := range lists {
		for first := 0; first < depth*rows.ClusterSize; first += rows.ClusterSize {
			var c rows.Cluster
			for i := range rows.ClusterSize {
				v := list[min(first+i, len(list)-1)]
				c.X[i], c.Y[i], c.Z[i], c.Fan[i] = p.Vertices[v].X, p.Vertices[v].Y, p.Vertices[v].Z, fans[v]
			}
			h.clusters = append(h.clusters, c)
		}
	}
	return int32(len(h.hulls) - 1)
}

// corner is where a face meets a vertex, with the vertices before and after it in the face's loop.
type corner struct{ face, previous, next int32 }

// cornersByVertex lists each vertex's corners in turn around it: the edge to one's next vertex is the edge to the
// previous vertex of the one before.
func cornersByVertex(p *collider.Polyhedron) [][]corner {
	around := make([][]corner, len(p.Vertices))
	for f, face := range p.Faces {
		loop := p.Loops[face.First:][:face.Count]
		for i, v := range loop {
			around[v] = append(around[v], corner{int32(f), loop[(i+len(loop)-1)%len(loop)], loop[(i+1)%len(loop)]})
		}
	}
	for _, corners := range around {
		for i := 1; i < len(corners); i++ {
			j := i + max(0, slices.IndexFunc(corners[i:], func(c corner) bool { return c.next == corners[i-1].previous }))
			corners[i], corners[j] = corners[j], corners[i]
		}
	}
	return around
}

// addFans adds the edges of vertex v, before the faces that they name.
func (h *Hulls) addFans(p *collider.Polyhedron, v int, corners []corner) {
	for first := 0; first < len(corners); first += rows.FanSize {
		fan := rows.Fan{Next: -1}
		if first+rows.FanSize < len(corners) {
			fan.Next = int32(len(h.fans) + 1)
		}
		for i := range fan.Faces {
			c := corners[(first+i)%len(corners)]
			fan.Faces[i] = int32(len(h.faces)) + c.face
			if i < rows.FanSize {
				edge := p.Vertices[c.previous].Sub(p.Vertices[v]).UnitOr(geom.Vec3{})
				fan.X[i], fan.Y[i], fan.Z[i] = edge.X, edge.Y, edge.Z
			}
		}
		h.fans = append(h.fans, fan)
	}
}
