package scene

import "io"

// ReadWithModels is like [Read] for a scene that travels with its model files. It never touches the file system: it
// asks models for the contents of each "file", by the name exactly as the scene spells it. It may ask more than once,
// and from several goroutines, and does not change or keep the bytes.
func ReadWithModels(r io.Reader, models func(name string) ([]byte, error)) (*Scene, error) {
	s := New()
	s.shapes.models = models
	if err := s.load(r, 0); err != nil {
		return nil, err
	}
	s.shapes.models = nil
	return s, nil
}
