package report

import "testing"

func TestOnlyStringsAreGuarded(t *testing.T) {
	for value, want := range map[string]string{`-1.5`: "-1.5", `"-1.5"`: "'-1.5", `"crate"`: "crate", `null`: ""} {
		if got := cell([]byte(value)); got != want {
			t.Errorf("%s became %q, want %q", value, got, want)
		}
	}
}
