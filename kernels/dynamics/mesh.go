package dynamics

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// These kernels read a collider.TriangleMesh as it is stored.

func putCorners(k *Kernel, into Fields, triangle lane.Int) {
	triangles, vertices := lane.TriplesOf[[3]int32](k, "triangles"), lane.TriplesOf[math32.Vec3](k, "vertices")
	for i, index := range lane.Read[[3]lane.Int](triangles.Row(triangle), "") {
		corner := vertices.Row(index).Vec("")
		into.Put(lane.Index("Corners", i), [3]Float{corner.X, corner.Y, corner.Z})
	}
}

func loadCandidates(k *Kernel) {
	triangle := lane.Stream[soa.Ints](k, "numbers").Int("")
	putCorners(k, lane.Stream[soa.Candidate](k, "candidates"), triangle)
}

func loadFacets(k *Kernel) {
	index, pair := lane.Stream[soa.Ints](k, "indices").Int(""), lane.Stream[soa.Pair](k, "pairs")
	triangle := lane.TableOf[soa.Meeting](k, "meetings").Row(index).Int("ChildA")
	putCorners(k, pair, triangle)
	pair.Put("Bend", lane.Read[[3]Float](lane.TriplesOf[[3]float32](k, "bends").Row(triangle), ""))
}
