package scene

import "github.com/skerry-physics/skerry/core"

// NoBody stands for the world at one end of a joint.
const NoBody = -1

// Joint is a joint of a scene.
type Joint struct {
	A, B int           // indices of bodies, or NoBody
	Def  core.JointDef // its A and B are ignored
}

// jointCodec is the one place that a new type or key of a joint is added to.
var jointCodec = union(func(j *Joint) *core.JointKind { return &j.Def.Kind }, []variant[core.JointKind]{
	{"point", core.PointJoint, "anchor", ""},
	{"hinge", core.HingeJoint, "anchor axis", "limits"},
	{"fixed", core.FixedJoint, "anchor", ""},
}, "collide user", fields[Joint]{
	required(key("a", bodyIndex, func(j *Joint) *int { return &j.A })),
	required(key("b", bodyIndex, func(j *Joint) *int { return &j.B })),
	key("anchor", point, func(j *Joint) *vec3 { return &j.Def.Anchor }),
	key("axis", direction, func(j *Joint) *vec3 { return &j.Def.Axis }),
	key("limits", optional(interval), func(j *Joint) **core.Range { return &j.Def.Limits }),
	key("collide", boolean, func(j *Joint) *bool { return &j.Def.Collide }),
	key("user", userValue, func(j *Joint) *uint64 { return &j.Def.User }),
})

var interval = checked(tuple(2, anyNumber, func(r *core.Range, i int) *float64 {
	if i == 0 {
		return &r.Low
	}
	return &r.High
}), func(r *core.Range) error {
	if r.Low > r.High {
		return faultf("[%v, %v] has its low end above its high end", r.Low, r.High)
	}
	return nil
})

// bodyIndex is an index into the bodies, or null for the world.
var bodyIndex = func() codec[int] {
	index := whole(0, maxBodies-1)
	return codec[int]{
		read: func(r *reader, v *int) error {
			if r.tokens.PeekKind() == 'n' {
				*v = NoBody
				return r.skip()
			}
			return index.read(r, v)
		},
		write: func(out []byte, v *int) []byte {
			if *v == NoBody {
				return append(out, "null"...)
			}
			return index.write(out, v)
		},
		omitted: index.omitted,
		schema:  schema{"oneOf": []schema{index.schema, {"type": "null"}}},
	}
}()

func (j *Joint) checkEnds(bodies int) error {
	for end, index := range [...]int{j.A, j.B} {
		if index < NoBody || index >= bodies {
			return atKey("ab"[end:end+1], faultf("%d is not the index of a body: there are %d", index, bodies))
		}
	}
	switch {
	case j.A != j.B:
		return nil
	case j.A == NoBody:
		return faultf("a and b are both the world")
	}
	return faultf("a and b are both body %d", j.A)
}
