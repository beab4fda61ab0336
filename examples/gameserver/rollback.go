package main

import "github.com/skerry-physics/skerry/core"

// window is the number of ticks by which an input may be late.
const window = 16

// A message is a player's input for one tick.
type message struct {
	player int
	tick   uint64
	input  input
}

// A frame is the game just before a tick, and the inputs to that tick.
type frame struct {
	world    core.Checkpoint // vehicles and characters included
	score    score
	inputs   [players]input
	received [players]bool
}

// A server never waits for an input. It guesses, and when the guess proves wrong it goes back and plays on from there.
type server struct {
	*game
	frames   [window + 2]frame // by tick: the window, the coming tick, and one to guess the oldest from
	now      uint64            // the coming tick
	wrong    uint64            // the first tick that took a wrong input, or now if none did
	replayed int               // ticks
}

func (s *server) frame(tick uint64) *frame { return &s.frames[tick%uint64(len(s.frames))] }

// receive takes an input for the coming tick, or for one in the window. It drops any other.
func (s *server) receive(m message) {
	if m.tick > s.now || m.tick+window < s.now {
		return
	}
	f := s.frame(m.tick)
	if f.inputs[m.player] != m.input {
		s.wrong = min(s.wrong, m.tick)
	}
	f.inputs[m.player], f.received[m.player] = m.input, true
}

// advance corrects the past, and takes the coming tick.
func (s *server) advance() error {
	if s.wrong < s.now {
		f := s.frame(s.wrong)
		if err := s.world.Restore(&f.world); err != nil {
			return err
		}
		s.score = f.score
		s.replayed += int(s.now - s.wrong)
	}
	for tick := s.wrong; tick <= s.now; tick++ {
		if err := s.play(tick); err != nil {
			return err
		}
	}
	s.now++
	s.wrong = s.now
	s.frame(s.now).received = [players]bool{}
	return nil
}

// play saves the game and takes a tick. A player who has not been heard from is taken to go on as before.
func (s *server) play(tick uint64) error {
	f := s.frame(tick)
	for player, received := range f.received {
		if !received && tick > 0 {
			last := s.frame(tick - 1).inputs[player]
			f.inputs[player] = input{forward: last.forward, left: last.left}
		}
	}
	f.score = s.score
	if err := s.world.Save(&f.world); err != nil {
		return err
	}
	return s.tick(f.inputs)
}
