package profiles

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// WriteText writes tables of all the stages and of the top functions, flat and cumulative. If top is not positive it
// lists every function.
func (s Summary) WriteText(w io.Writer, top int) error {
	text := fmt.Appendf(nil, "%.3f s of CPU time in %.3f s\n", s.Total.Seconds(), s.Elapsed.Seconds())
	table := func(title string, entries []Entry) {
		text = fmt.Appendf(text, "\n%10s %7s  %s\n", "ms", "share", title)
		for _, e := range entries {
			share := 100 * float64(e.Time) / float64(s.Total)
			text = fmt.Appendf(text, "%10.0f %6.1f%%  %s\n", milliseconds(e.Time), share, printable(e.Name))
		}
	}
	if s.Total == 0 {
		text = append(text, "The profile has no samples: one is taken for every 10 ms of CPU time.\n"...)
	} else {
		table("stage", s.Stages)
		table("function (flat)", head(s.Flat, top))
		table("function (cumulative)", head(s.Cumulative, top))
	}
	_, err := w.Write(text)
	return err
}

// WriteText writes tables of all the stages and of the top functions that changed most, flat and cumulative. If top is
// not positive it lists every function.
func (c Comparison) WriteText(w io.Writer, top int) error {
	var tables []string
	table := func(title string, changes []Change) {
		text := fmt.Appendf(nil, "%10s %10s %8s  %s\n", "before ms", "after ms", "change", title)
		for _, c := range changes {
			text = fmt.Appendf(text, "%10.0f %10.0f %8s  %s\n",
				milliseconds(c.Before), milliseconds(c.After), c.percent(), printable(c.Name))
		}
		tables = append(tables, string(text))
	}
	table("stage", append([]Change{c.Total}, c.Stages...))
	table("function (flat)", head(c.Flat, top))
	table("function (cumulative)", head(c.Cumulative, top))
	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}

func (c Change) percent() string {
	switch c.Before {
	case c.After:
		return "0.0%"
	case 0:
		return "new"
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(c.After-c.Before)/float64(c.Before))
}

func milliseconds(t time.Duration) float64 { return float64(t) / float64(time.Millisecond) }

func head[T any](list []T, n int) []T {
	if n <= 0 {
		return list
	}
	return list[:min(n, len(list))]
}

// printable escapes a name from a file, so that it cannot break a row or steer a terminal.
func printable(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
