package profiles

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Comparison sets two profiles side by side. Times are not scaled, so both should be of the same amount of work.
type Comparison struct {
	Total      Change
	Stages     []Change
	Flat       []Change
	Cumulative []Change
}

// A Change is the CPU time of one stage or function in two profiles. Lists of them are sorted by the size of the
// difference, largest first, then by name.
type Change struct {
	Name          string
	Before, After time.Duration
}

// Compare matches the stages and functions of two summaries by name. What one lacks took no time in it.
func Compare(before, after Summary) Comparison {
	return Comparison{
		Total:      Change{"total", before.Total, after.Total},
		Stages:     changes(before.Stages, after.Stages),
		Flat:       changes(before.Flat, after.Flat),
		Cumulative: changes(before.Cumulative, after.Cumulative),
	}
}

func changes(before, after []Entry) []Change {
	byName := map[string]Change{}
	for _, e := range before {
		byName[e.Name] = Change{Name: e.Name, Before: e.Time}
	}
	for _, e := range after {
		byName[e.Name] = Change{e.Name, byName[e.Name].Before, e.Time}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Change) int {
		return cmp.Or(cmp.Compare((b.After-b.Before).Abs(), (a.After-a.Before).Abs()), cmp.Compare(a.Name, b.Name))
	})
}
