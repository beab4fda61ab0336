package cli

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, s := range []string{
		"=1+1", "+a", "-a", "@a", "#N/A", " =a", "\x00=a", "\ta", "\ra", "'a", "True",
		"007", "1e5", "50%", "$5", ".5", "1-2", "3/4/2026", "12:30 PM", "Mar 1", "SEPT2", "1-March", "1 May 2026",
	} {
		if got := CellText(s); got != "'"+s {
			t.Errorf("%q became %q", s, got)
		}
	}
	for _, s := range []string{"", "crate", "a=b", "01.json", "./a.json", "0.x", "host:12", "true north", "may", "marker 1", "mar1.x"} {
		if got := CellText(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}
