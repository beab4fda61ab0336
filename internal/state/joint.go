package state

import (
	"iter"
	"math"

	"github.com/skerry-physics/skerry/internal/geom"
)

// JointTables is a world's joints.
type JointTables struct {
	Joints     []Joint
	JointLinks []JointLink
	FreeJoints []int32
}

func newJointTables() JointTables {
	return JointTables{Joints: make([]Joint, 1), JointLinks: make([]JointLink, 1)}
}

func (t *JointTables) copyFrom(from *JointTables) {
	t.Joints = append(t.Joints[:0], from.Joints...)
	t.JointLinks = append(t.JointLinks[:0], from.JointLinks...)
	t.FreeJoints = append(t.FreeJoints[:0], from.FreeJoints...)
}

// Joint is what the solver's kernels read and write about a joint. Anchors and frames are in each body's own frame,
// from its centre of mass, and a hinge turns about its frames' Z.
type Joint struct {
	AnchorA geom.Vec3
	Low     float32 // rad, or −Unlimited
	AnchorB geom.Vec3
	High    float32 // rad, or Unlimited
	FrameA  geom.Quat
	FrameB  geom.Quat
	Force   geom.Vec3 // N on B, in the world frame
	Angle   float32   // rad that a hinge had turned when the last tick began
	Torque  geom.Vec3 // N·m on B: in the world frame, or for a hinge along X, Y and Z of frame A
	_       float32
}

// Unlimited is a limit that is never reached, and that stays finite when it is divided by a time step.
const Unlimited = 1e18

// JointLink says which bodies a joint holds. A joint has two ends, numbered 2·slot for A and 2·slot+1 for B, and the
// ends at one body form a list.
type JointLink struct {
	Bodies         [2]int32
	Next, Previous [2]int32 // ends, or None
	Generation     uint32
	Scheduling           // Rows is NoRows when the slot is vacant
	Passes         int32 // the least substeps or iterations of its island, or zero
	Collide        bool
	User           uint64
}

// NewJoint takes a slot for a joint between two bodies.
func (s *State) NewJoint(a, b int32, rows Rows) int32 {
	slot := int32(len(s.Joints))
	if len(s.FreeJoints) > 0 {
		slot = pop(&s.FreeJoints)
	} else {
		s.Joints, s.JointLinks = append(s.Joints, Joint{}), append(s.JointLinks, JointLink{Generation: 1})
	}
	link := &s.JointLinks[slot]
	link.Bodies, link.Rows = [2]int32{a, b}, rows
	for side, holder := range link.Bodies {
		body, end := &s.Bodies[holder], 2*slot+int32(side)
		link.Next[side], link.Previous[side] = body.FirstJoint, None
		if next := body.FirstJoint; next != None {
			s.JointLinks[next/2].Previous[next%2] = end
		}
		body.FirstJoint = end
		body.JointCount++
	}
	return slot
}

// FreeJoint gives a slot back.
func (s *State) FreeJoint(slot int32) {
	link := &s.JointLinks[slot]
	for side, holder := range link.Bodies {
		next, previous := link.Next[side], link.Previous[side]
		if next != None {
			s.JointLinks[next/2].Previous[next%2] = previous
		}
		if previous != None {
			s.JointLinks[previous/2].Next[previous%2] = next
		} else {
			s.Bodies[holder].FirstJoint = next
		}
		s.Bodies[holder].JointCount--
	}
	s.Joints[slot], *link = Joint{}, JointLink{Generation: link.Generation + 1}
	if link.Generation < math.MaxUint32 {
		s.FreeJoints = append(s.FreeJoints, slot)
	}
}

// JointsOf yields each joint at a body, with the body at its other end. The joint in hand may be freed.
func (s *State) JointsOf(body int32) iter.Seq2[int32, int32] {
	return func(yield func(joint, other int32) bool) {
		for end := s.Bodies[body].FirstJoint; end != None; {
			link := &s.JointLinks[end/2]
			next := link.Next[end%2]
			if !yield(end/2, link.Bodies[1-end%2]) {
				return
			}
			end = next
		}
	}
}
