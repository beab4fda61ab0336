package sweep

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/jsonc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Plain turns a sweep or scene as people save it, with a byte-order mark, comments or trailing commas, into plain
// JSON with the same lines.
func Plain(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	return jsonc.ToJSONInPlace(text), err
}

// A member is a part of an object or list.
type member struct {
	key   string
	value jsontext.Value // a slice of the text
	start int            // of the value, in the text
}

var kindNames = map[jsontext.Kind]string{
	'{': "an object", '[': "a list", '"': "a string", '0': "a number", 't': "a boolean", 'f': "a boolean", 'n': "null",
}

// split returns the members of an object or a list, as kind says.
func split(text jsontext.Value, kind jsontext.Kind) (members []member, err error) {
	if text.Kind() != kind {
		return nil, fmt.Errorf("%s is not %s", excerpt(text), kindNames[kind])
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	if _, err := tokens.ReadToken(); err != nil {
		return nil, err
	}
	for tokens.PeekKind() != '}' && tokens.PeekKind() != ']' {
		var m member
		if kind == '{' {
			key, err := tokens.ReadToken()
			if err != nil {
				return nil, err
			}
			m.key = key.String()
		}
		value, err := tokens.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(tokens.InputOffset())
		m.start = end - len(value)
		m.value = text[m.start:end:end]
		members = append(members, m)
	}
	return members, nil
}

// object returns the values of an object that may have only the known keys.
func object(text jsontext.Value, known ...string) (map[string]jsontext.Value, error) {
	members, err := split(text, '{')
	if err != nil {
		return nil, err
	}
	values := map[string]jsontext.Value{}
	for _, m := range members {
		if !slices.Contains(known, m.key) {
			return nil, Unknown("key", m.key, known)
		}
		values[m.key] = m.value
	}
	return values, nil
}

func unquote(value jsontext.Value) (string, bool) {
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err == nil
}

// longestQuote is the most bytes of the user's text that a message repeats.
const longestQuote = 80

func clip(text string) string {
	if len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return text
}

func quote(text string) string { return strconv.Quote(clip(text)) }

// excerpt returns the start of a value, on one line.
func excerpt(value []byte) string {
	return clip(strings.Join(strings.Fields(string(value[:min(len(value), 16*longestQuote)])), " "))
}

// Unknown reports a word that is not among the known ones, and names the nearest.
func Unknown(what, word string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %s; there are none", what, quote(word))
	}
	typed := strings.ToLower(clip(word))
	distance := func(k string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(clip(k))) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	return fmt.Errorf("unknown %s %s; the nearest known one is %s", what, quote(word), quote(nearest))
}
