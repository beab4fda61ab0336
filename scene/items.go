package scene

import (
	"errors"
	"io"

	"github.com/skerry-physics/skerry/shape"
)

// MarshalJSON returns the body as it stands in a file.
func (b Body) MarshalJSON() ([]byte, error) { return bodyCodec.write(nil, &b), nil }

// UnmarshalJSON reads one body with the keys, checks and messages of a file.
func (b *Body) UnmarshalJSON(text []byte) error { return readItem(bodyCodec, text, b) }

// MarshalJSON returns the joint as it stands in a file.
func (j Joint) MarshalJSON() ([]byte, error) { return jointCodec.write(nil, &j), nil }

// UnmarshalJSON reads one joint with the keys, checks and messages of a file.
func (j *Joint) UnmarshalJSON(text []byte) error { return readItem(jointCodec, text, j) }

// MarshalJSON returns the shape as it stands in a file.
func (s Shape) MarshalJSON() ([]byte, error) { return shapeCodec.write(nil, &s), nil }

// Shape returns the shape of a name. It builds those that have been added since the scene was read or built.
func (s *Scene) Shape(name string) (*shape.Shape, error) {
	i, known := s.shapes.index[name]
	if !known {
		return nil, s.shapes.unknown(name)
	}
	if s.shapes.entries[i].built == nil {
		if err := s.resolve(); err != nil {
			return nil, err
		}
	}
	return s.shapes.entries[i].built, nil
}

func readItem[V any](c codec[V], text []byte, into *V) error {
	r := newReader(text)
	var item V
	if err := c.read(r, &item); err != nil {
		return err
	}
	if _, err := r.tokens.ReadToken(); err != io.EOF {
		return r.syntax(errors.New("there is more text after the object"))
	}
	*into = item
	return nil
}
