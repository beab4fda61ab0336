package dispatch

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels"
)

// Search holds the triangles that some solids may reach. It numbers them from 0, and not as children.
type Search struct {
	bvh.Search
	sieve *cellSieve // or nil, in a world without a height field
}

const squaresAtOnce = 64

type cellSieve struct {
	count         int
	squares       [squaresAtOnce]collider.Square
	places, found [squaresAtOnce / soa.Width]soa.Ints
}

// enoughTriangles is the number from which a height field leaves further solids to the next search.
const enoughTriangles = 512

// Triangles is [bvh.Tree.Near] for a mesh or a height field.
func (s *Search) Triangles(backend kernels.Backend, shape *collider.Shape, solids []bvh.Solid) (searched int) {
	if mesh := shape.Mesh; mesh != nil {
		searched = mesh.Tree.Near(solids, &s.Search)
		cpu.PrefetchEach(mesh.Triangles, s.Items)
		return searched
	}
	if s.sieve == nil {
		s.sieve = new(cellSieve)
		for i := range squaresAtOnce {
			s.sieve.places[i/soa.Width][i%soa.Width] = int32(i)
		}
	}
	v, grid := s.sieve, shape.Grid
	for s.Items, s.Owners = s.Items[:0], s.Owners[:0]; searched < len(solids) && len(s.Items) < enoughTriangles; searched++ {
		grid.Squares(&solids[searched], func() *collider.Square {
			if v.count == squaresAtOnce {
				s.siftCells(backend, grid, solids)
			}
			square := &v.squares[v.count]
			square.Solid, v.count = int32(searched), v.count+1
			return square
		})
	}
	s.siftCells(backend, grid, solids)
	return searched
}

func (s *Search) siftCells(backend kernels.Backend, grid *collider.HeightGrid, solids []bvh.Solid) {
	v := s.sieve
	backend.SiftCells(v.count, v.places[:], v.found[:], v.squares[:], solids, &soa.Cell{X: grid.CellX, Z: grid.CellZ})
	for i := range uint(v.count) {
		square := &v.squares[i]
		for s.Items = grid.AppendTriangles(s.Items, square, uint32(v.found[i/soa.Width][i%soa.Width])); len(s.Owners) < len(s.Items); {
			s.Owners = append(s.Owners, square.Solid)
		}
	}
	v.count = 0
}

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
