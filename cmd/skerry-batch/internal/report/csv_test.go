package report

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, s := range []string{"=1+1", "+a", "-a", "@a", " =a", "\ta", "\ra", "'a", "007", "1e5", "1-2", "3/4/2026", "12:30 PM", "50%", "$5", ".5", "True"} {
		if got := text(s); got != "'"+s {
			t.Errorf("%q became %q", s, got)
		}
	}
	for _, s := range []string{"", "crate", "a=b", "01.json", "./a.json", "0.x", "host:12", "true north"} {
		if got := text(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
	if got := cell([]byte("-1.5")); got != "-1.5" {
		t.Errorf("a number became %q", got)
	}
}
