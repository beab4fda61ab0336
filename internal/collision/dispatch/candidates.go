package dispatch

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels"
)

// LoadCandidates fetches the corners of up to soa.MostCandidates of the triangles that a search of a shape has found.
func LoadCandidates(backend kernels.Backend, shape *collider.Shape, triangles []int32, into *soa.Candidates) {
	if mesh := shape.Mesh; mesh != nil {
		backend.LoadCandidates(len(triangles), soa.IDs(triangles), into[:], mesh.Triangles, mesh.Vertices)
		return
	}
	for block := range soa.Blocks(len(triangles)) {
		shape.Grid.LoadCorners(soa.BlockOf(triangles, block), &into[block].Corners)
	}
}
