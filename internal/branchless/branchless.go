// Package branchless turns conditions into numbers, for loops in which they are as good as random.
package branchless

// OneIf returns 1 or 0, and compiles to no branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
