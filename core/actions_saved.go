package core

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
)

// SavedAction is an action whose state goes into checkpoints, clones and snapshots. It has to be a pointer.
//
// UnmarshalBinary has to replace the whole state, whether of a zero value or of one in use, and to keep no reference to
// its argument. That may come from a file, so it has to be checked.
type SavedAction interface {
	Action
	// ActionName is what a snapshot knows the action's type by.
	ActionName() string
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// actionStates is the states of a list of actions, end to end. Those that are not SavedActions have empty ones.
type actionStates struct {
	data []byte
	ends []int
}

func (s *actionStates) of(index int) []byte {
	start := 0
	if index > 0 {
		start = s.ends[index-1]
	}
	return s.data[start:s.ends[index]:s.ends[index]]
}

func (s *actionStates) read(actions []Action) error {
	s.data, s.ends = s.data[:0], s.ends[:0]
	for _, action := range actions {
		if saved, ok := action.(SavedAction); ok {
			data, err := saved.AppendBinary(s.data)
			if err != nil {
				return fmt.Errorf("%w: saving the action %q: %w", ErrInvalid, saved.ActionName(), err)
			}
			s.data = data
		}
		s.ends = append(s.ends, len(s.data))
	}
	return nil
}

func (s *actionStates) write(actions []Action) error {
	for i, action := range actions {
		if saved, ok := action.(SavedAction); ok {
			if err := saved.UnmarshalBinary(s.of(i)); err != nil {
				return fmt.Errorf("%w: restoring the action %q: %w", ErrInvalid, saved.ActionName(), err)
			}
		}
	}
	return nil
}

// replace is like write, but if one action refuses its state, all get back what they had.
func (s *actionStates) replace(actions []Action, undo *actionStates) error {
	if err := undo.read(actions); err != nil {
		return err
	}
	if err := s.write(actions); err != nil {
		return errors.Join(err, undo.write(actions))
	}
	return nil
}

// copyActions replaces each SavedAction of a list by a new one in the same state.
func copyActions(actions []Action) error {
	var states actionStates
	if err := states.read(actions); err != nil {
		return err
	}
	for i, action := range actions {
		if _, ok := action.(SavedAction); !ok {
			continue
		}
		kind := reflect.TypeOf(action)
		if kind.Kind() != reflect.Pointer {
			return fmt.Errorf("%w: the action %v is not a pointer, so it cannot take a state", ErrUnsupported, kind)
		}
		actions[i] = reflect.New(kind.Elem()).Interface().(Action)
	}
	return states.write(actions)
}
