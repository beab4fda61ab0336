package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A body on a floor sinks into it a little, so the side of the next tile stands in its way. So does that of the next
// plank of a deck, or the next crate of a row. One that lands just short of a seam would meet the next tile's edge if it
// went on. So a contact does not begin while another face of A hides it, which is in either of two cases:
//
//   - B skims that face: it moves along it, and barely reaches below it.
//   - A cannot give way, B meets the rim of that face, and other ground goes on from there, at an angle or not. As within a mesh, the two
//     then have only the normals between their own.
const (
	skimDepth  = 0.25    // of the contact's margin: how far below the face B may reach, and how flush the ground has to be
	skimFall   = 0.1     // of a tick's fall, added to that: small bodies sink no less than large ones
	skimSlope  = 0.1     // the steepest that B's path may be, against the face
	sameFace   = 0.99999 // the cosine within which the contact is with that face itself
	flush      = 0.999   // the cosine within which B lies on the face
	slightTrip = 0.002   // the share of its speed with which an edge may lift B
)

// plane is that of a face of A's part, in the frame of that part.
type plane struct {
	normal math32.Vec3
	offset float32 // m
}

func (f plane) heightOf(point math32.Vec3) float32 { return f.normal.Dot(point) - f.offset }

// covers reports whether a triangle rises less than some m above it.
func (f plane) covers(corners *[3]math32.Vec3, depth float32) bool {
	return max(f.heightOf(corners[0]), f.heightOf(corners[1]), f.heightOf(corners[2])) < depth
}

// onset is a contact that is about to begin, in the frame of A's part.
type onset struct {
	*Narrowphase
	worker          *worker
	link            *state.Link
	pair            *soa.Pair
	lane            int
	pose            math32.Pose // of B's part
	normal, point   math32.Vec3
	advance, travel math32.Vec3 // m by which B has been moved on to that pose, and that it has yet to go in the tick
	depth, reach    float32     // m that B may be below a face that it skims, and below any that hides the contact
	closes, fixed   bool        // B is coming nearer; A cannot give way
}

// hidingFace returns the face, if there is one, for which a contact that is about to begin should wait.
func (n *Narrowphase) hidingFace(w *worker, link *state.Link, margin float32, pair *soa.Pair, frame *soa.Frame, lane int) (f plane, found bool) {
	partA := frame.PartA.At(lane)
	o := onset{Narrowphase: n, worker: w, link: link, pair: pair, lane: lane, normal: pair.Normal.At(lane), travel: partA.Unrotate(frame.Velocity.At(lane))}
	if o.closes, o.fixed = o.travel.Dot(o.normal) < 0, n.Bodies.At(link.A).Type != state.Dynamic; !o.closes && !o.fixed {
		return f, false
	}
	o.pose = poseOf(pair, lane)
	o.point, o.depth = o.pose.Position.Add(pair.Points[0].Position.At(lane)), float32(skimDepth*margin)+float32(skimFall*n.Step.Fall)
	if o.reach = o.depth; o.fixed {
		o.advance, o.reach = partA.Unrotate(frame.Advance.At(lane)), math32.Max(o.depth, float32(state.PressedShare*pair.B.Inner[lane]))
	}
	switch half := pair.A.Half.At(lane); collider.Kind(pair.A.Kind[lane]) {
	case collider.Box:
		return o.firstHiding(plane{math32.Vec3{X: 1}, half.X}, plane{math32.Vec3{X: -1}, half.X}, plane{math32.Vec3{Z: 1}, half.Z},
			plane{math32.Vec3{Z: -1}, half.Z}, plane{math32.Vec3{Y: 1}, half.Y}, plane{math32.Vec3{Y: -1}, half.Y})
	case collider.Cylinder:
		return o.firstHiding(plane{math32.Vec3{Y: 1}, half.Y}, plane{math32.Vec3{Y: -1}, half.Y})
	case collider.Hull:
		faces := n.shapeOf(link.A).Shape.Parts[link.ChildA].Meeting(&n.shapeOf(link.B).Shape.Parts[link.ChildB]).Hull.Faces
		for i := range faces {
			if f = (plane{faces[i].Normal, faces[i].Offset}); o.isOver(f) && o.isHiddenBy(f) {
				return f, true
			}
		}
	case collider.Triangle:
		return o.besideTriangle(pair, lane)
	}
	return f, false
}

func (o *onset) firstHiding(faces ...plane) (f plane, found bool) {
	for _, f := range faces {
		if o.isOver(f) && o.isHiddenBy(f) {
			return f, true
		}
	}
	return f, false
}

// besideTriangle tries the faces at the border of a tile. Within one mesh each edge knows its neighbour, so that takes a sharp or an open
// one. The side of a closed tile is hidden by its top, which lies across such an edge.
func (o *onset) besideTriangle(pair *soa.Pair, lane int) (f plane, found bool) {
	corners := [3]math32.Vec3{pair.Corners.At(0, lane), pair.Corners.At(1, lane), pair.Corners.At(2, lane)}
	var faces [5]plane
	front, count := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0])).UnitOr(o.normal), 0
	for i, corner := range corners {
		cosine := pair.Bend[i][lane]
		if cosine < collider.BorderBend {
			if count == 0 {
				faces[0], count = plane{front, front.Dot(corner)}, 1
			}
			if cosine == -1 { // an open edge may be flush with a floor, as the top of a wall is
				cosine = 0
			}
			outward := corners[(i+1)%3].Sub(corner).Cross(front).UnitOr(front)
			across := front.Scale(cosine).AddScaled(outward, math32.Sqrt(1-float32(cosine*cosine)))
			faces[count], count = plane{across, across.Dot(corner)}, count+1
		}
	}
	if f, found = o.firstHiding(faces[:count]...); found {
		return f, true
	}
	// Some triangles of the side reach the top only with a corner. B may overlap one of those deeply along its normal, even at rest.
	const tip = 0.02 // of an edge
	separation := pair.Points[0].Separation[lane]
	onA := o.point.AddScaled(o.normal, -separation)
	o.closes = o.closes || separation < -o.depth
	for i, corner := range corners {
		longer := max(corners[(i+1)%3].Sub(corner).Len(), corners[(i+2)%3].Sub(corner).Len())
		if corner.Sub(onA).Len() < o.reach+float32(tip*longer) {
			if f, found = o.amongTrianglesAt(corner, &corners); found {
				break
			}
		}
	}
	return f, found
}

// amongTrianglesAt tries those at a point that some corners lie behind. They come in the order of their numbers.
func (o *onset) amongTrianglesAt(point math32.Vec3, corners *[3]math32.Vec3) (f plane, found bool) {
	shape, w := o.shapeOf(o.link.A).Shape, o.worker
	w.triangles = shape.Overlapping(math32.AABBAround(point, math32.Splat(o.depth)), w.triangles[:0])
	for _, child := range w.triangles {
		if int(child) < len(shape.Parts) {
			continue
		}
		c := shape.FacetTowards(child, o.pose.Position).Corners
		f.normal = c[1].Sub(c[0]).Cross(c[2].Sub(c[0])).UnitOr(o.normal)
		if f.offset = f.normal.Dot(c[0]); f.normal.Dot(o.normal) < collider.BorderBend && f.covers(corners, o.depth) && o.isOver(f) && o.isHiddenBy(f) {
			return f, true
		}
	}
	return f, false
}

// isOver is a quick test by one point of B, which rules out most faces.
func (o *onset) isOver(f plane) bool { return f.heightOf(o.point) > -o.reach }

func (o *onset) isHiddenBy(f plane) bool {
	sinking := -f.normal.Dot(o.travel)
	along := o.closes && sinking <= float32(skimSlope*o.travel.Len()) && f.heightOf(o.pose.Position) >= 0
	if f.normal.Dot(o.normal) > sameFace || !along && !o.fixed {
		return false
	}
	b, down := &o.shapeOf(o.link.B).Shape.Parts[o.link.ChildB].Convex, f.normal.Neg()
	lowest := o.pose.Apply(convex.Support(b, o.pose.Rotation.Unrotate(down))).AddScaled(down, b.Radius)
	lean := o.normal.AddScaled(f.normal, -f.normal.Dot(o.normal))
	// A tilted part that has its middle over the face rests on the edge. It needs that, unless the edge would trip it.
	rests := o.pose.Position.Sub(o.point).Dot(lean) < 0 && f.normal.Dot(o.normal) > flush && -lean.Dot(o.travel) <= float32(slightTrip*o.travel.Len())
	if along && !rests && f.heightOf(lowest)-math32.Max(sinking, 0) > -o.depth {
		return true
	}
	return o.fixed && o.isAtJoin(f, lean.UnitOr(f.normal), f.heightOf(lowest.Sub(o.advance)))
}

// seamScratch is a worker's lists for all that.
type seamScratch struct {
	neighbours []int32 // bodies
	triangles  []int32
}

// postpone takes the points from a contact that a face hides. The next search starts from that face: from the side it would stay
// there, while B slid further and further over. B counts as lying on the face, however far below it was moved on to.
func postpone(c *state.Contact, f plane, pair *soa.Pair, frame *soa.Frame, lane int) {
	below := pair.B.Outer[lane] + pair.B.Radius[lane] - f.heightOf(pair.Position.At(lane)) // at most
	c.Points, c.Gap, c.Normal = 0, 0, frame.PartA.At(lane).Rotate(f.normal)
	c.Position = c.Position.AddScaled(c.Normal, math32.Max(below, 0))
}

// isAnother reports whether a contact whose normal has turned, or that is yet to hit, counts as about to begin. A corner that only just lies on a tile
// can be given the normal of its side.
func (n *Narrowphase) isAnother(link *state.Link, pair *soa.Pair, lane int) bool {
	return n.Bodies.At(link.A).Type != state.Dynamic || pair.Normal.At(lane).Dot(pair.Hint.At(lane)) < collider.BorderBend
}

// hasBegun reports whether a piece belongs to a contact that its pair holds. That is known by its normal. A ball meets the edge of
// the next tile with nearly the floor's, so on fixed ground a normal that differs also takes the same two children.
func (n *Narrowphase) hasBegun(pair *state.Link, piece *soa.Piece) bool {
	const sameContact = 0.99 // a cosine
	for held, tries := pair.Next, 0; held != state.None && tries < mostGroups; held, tries = n.Links.At(held).Next, tries+1 {
		c := n.Contacts.At(held)
		cosine := c.Normal.Dot(piece.Normal)
		if n.Links.At(held).Rows == state.NoRows || cosine <= sameContact {
			continue
		}
		if cosine > sameFace || pair.ChildB != state.Merged || n.Bodies.At(pair.A).Type == state.Dynamic {
			return true
		}
		for i := range c.Points {
			if source := n.Sources.At(held); source.ChildA[i] == piece.ChildA && source.ChildB[i] == piece.ChildB {
				return true
			}
		}
	}
	return false
}

// dropIfHidden takes the points from a piece that would begin a contact at a seam.
func (n *Narrowphase) dropIfHidden(w *worker, index int32, parts *soa.Pair, frame *soa.Frame, lane int) {
	piece := &w.pieces[index]
	if n.hasBegun(w.pairOf(w.meetings[index].Probe).link, piece) {
		return
	}
	link := w.linkOf(index)
	if n.senses(&link) {
		return
	}
	if _, hidden := n.hidingFace(w, &link, catalog.Margin(piece.Size), parts, frame, lane); hidden {
		piece.Count, piece.Gap, piece.Depth = 0, 0, 0
	}
}
