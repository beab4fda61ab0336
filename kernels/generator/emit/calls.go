package emit

import (
	"fmt"
	"strings"

	"github.com/skerry-physics/skerry/kernels/generator/emit/vector"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// list joins the texts of some parameters, with a comma before each.
func list(params []*lane.Param, text func(*lane.Param) string) string {
	var all strings.Builder
	for _, param := range params {
		all.WriteString(", " + text(param))
	}
	return all.String()
}

// parameters lists those of a kernel in Go, which has streams and tables as slices.
func parameters(p *lane.Program) string {
	return "count int" + list(p.Params, func(param *lane.Param) string {
		if param.Role == lane.UniformRole {
			return param.Name + " *" + param.Type.String()
		}
		return param.Name + " []" + param.Type.String()
	})
}

// declarations returns those of a kernel's functions in assembly.
func declarations(p *lane.Program, arch Architecture) string {
	var text strings.Builder
	pointers := list(p.Params, func(param *lane.Param) string { return param.Name + " unsafe.Pointer" })
	for _, backend := range arch.Backends() {
		fmt.Fprintf(&text, "//go:noescape\nfunc %s(count int%s)\n\n", vector.Symbol(p, backend), pointers)
	}
	if arch.HasScalar() {
		lengths := list(vector.Tables(p), func(param *lane.Param) string { return param.Name + "Len int" })
		fmt.Fprintf(&text, "//go:noescape\nfunc %s(count int%s%s) bool\n\n", vector.Symbol(p, vector.Scalar), pointers, lengths)
	}
	return text.String()
}

// method returns the start of a kernel's method.
func method(p *lane.Program) string {
	return fmt.Sprintf("// %s %s\nfunc (backend Backend) %[1]s(%[3]s) {\n", p.Name, strings.ReplaceAll(p.Doc, "\n", "\n// "), parameters(p))
}

func callPortable(p *lane.Program) string {
	return fmt.Sprintf("%s(count%s)\n", vector.Local(p, "Portable"), list(p.Params, func(param *lane.Param) string { return param.Name }))
}

// dispatcher returns a kernel's method, which calls into package assembly. It uses a switch, since a call through a func
// value would make the arguments escape.
func dispatcher(p *lane.Program, arch Architecture, assembly string) string {
	var text strings.Builder
	text.WriteString(method(p) + "if count <= 0 {\nreturn\n}\n")
	for _, stream := range vector.Streams(p) {
		fmt.Fprintf(&text, "_ = %s[(count-1)/%d]\n", stream.Name, lane.BlockSize)
	}
	for _, table := range vector.Tables(p) {
		if table.HasTriples() {
			fmt.Fprintf(&text, "_ = %s[:len(%[1]s)+1]\n", table.Name)
		}
	}
	pointers := func(first string) string {
		return list(p.Params, func(param *lane.Param) string {
			if param.Role == lane.UniformRole {
				return "unsafe.Pointer(" + param.Name + ")"
			}
			return "unsafe.Pointer(" + fmt.Sprintf(first, param.Name) + ")"
		})
	}
	text.WriteString("switch backend {\n")
	for _, backend := range arch.Backends() {
		fmt.Fprintf(&text, "case %s:\n%s.%s(count%s)\n", backend, assembly, vector.Symbol(p, backend), pointers("&%s[0]"))
	}
	if !arch.HasScalar() {
		return text.String() + "default:\n" + callPortable(p) + "}\n}\n\n"
	}
	lengths := list(vector.Tables(p), func(param *lane.Param) string { return "len(" + param.Name + ")" })
	fmt.Fprintf(&text, "default:\nif !%s.%s(count%s%s) {\n", assembly, vector.Symbol(p, vector.Scalar), pointers("unsafe.SliceData(%s)"), lengths)
	return text.String() + fmt.Sprintf("panic(%q)\n}\n}\n}\n\n", p.Name+": index out of range")
}
