package scene

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// ErrInvalid is wrapped by every error that is the fault of a scene's contents.
var ErrInvalid = errors.New("invalid scene")

// A fault is a cause and its place in the document. The path grows as the error travels up, so reading a good file
// spends nothing on it.
type fault struct {
	path  string
	cause error
}

func (f *fault) Error() string {
	if f.path == "" {
		return f.cause.Error()
	}
	return strings.TrimPrefix(f.path, ".") + ": " + f.cause.Error()
}

func (f *fault) Unwrap() []error { return []error{ErrInvalid, f.cause} }

func faultf(format string, args ...any) error { return &fault{cause: fmt.Errorf(format, args...)} }

func within(step string, err error) error {
	if f, ok := err.(*fault); ok {
		return &fault{step + f.path, f.cause}
	}
	return &fault{step, err}
}

// atKey places err under a key of an object.
func atKey(key string, err error) error {
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	if key == "" || len(key) > longestQuote || strings.ContainsFunc(key, odd) {
		return within("["+quote(key)+"]", err)
	}
	return within("."+key, err)
}

// atIndex places err under an element of a list.
func atIndex(i int, err error) error { return within("["+strconv.Itoa(i)+"]", err) }

// longestQuote is the most bytes of the user's text that a message repeats.
const longestQuote = 80

func clip(text string) string {
	if len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return text
}

func quote(text string) string { return strconv.Quote(clip(text)) }

// unknown reports a word that is not among the known ones, and names the nearest.
func unknown(what, word string, known []string) error {
	nearest, least := "", -1
	typed := strings.ToLower(clip(word))
	for _, k := range known {
		if d := levenshtein.ComputeDistance(typed, strings.ToLower(clip(k))); least < 0 || d < least {
			nearest, least = k, d
		}
	}
	if least < 0 {
		return faultf("unknown %s %s; there are none", what, quote(word))
	}
	return faultf("unknown %s %s; the nearest known one is %s", what, quote(word), quote(nearest))
}
