// Gameserver is the loop of a game server at 60 Hz, with cars, walkers who shoot, and rollback. Its players are scripts
// whose inputs arrive late. It ends with the same bits and the same score as a game in which none did.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"
)

const (
	activeTicks = 4 * tickRate
	totalTicks  = activeTicks + window // the players let go, and their last inputs come in
)

func main() {
	realTime := flag.Bool("realtime", false, "tick by the clock, not as fast as possible")
	flag.Parse()
	wait := func() {}
	if *realTime {
		clock := time.NewTicker(time.Second / tickRate)
		defer clock.Stop()
		wait = func() { <-clock.C }
	}
	if err := run(wait); err != nil {
		log.Fatal(err)
	}
}

func run(wait func()) error {
	late, err := serve([players]uint64{2, 5, 9, 12}, wait)
	if err != nil {
		return err
	}
	prompt, err := serve([players]uint64{}, func() {})
	if err != nil {
		return err
	}
	fmt.Println("ticks replayed with lag:", late.replayed)
	fmt.Println("ticks replayed without:", prompt.replayed)
	fmt.Println("both walkers hit a crate:", late.score[1] > 0 && late.score[3] > 0)
	fmt.Println("same score:", late.score == prompt.score)
	fmt.Println("same bits:", late.world.Hash() == prompt.world.Hash())
	return nil
}

// serve plays a whole game, in which each player's inputs take so many ticks to arrive.
func serve(lags [players]uint64, wait func()) (*server, error) {
	g, err := newGame()
	if err != nil {
		return nil, err
	}
	defer g.world.Close()
	s := &server{game: g}
	for s.now < totalTicks {
		wait()
		for player, lag := range lags {
			if s.now >= lag {
				s.receive(message{player, s.now - lag, script(s.now - lag)})
			}
		}
		if err := s.advance(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// script is what every player does: go forward, fire twice a second, jump once, and turn at the end.
func script(tick uint64) input {
	if tick >= activeTicks {
		return input{}
	}
	in := input{forward: 1, fire: tick%30 == 10, jump: tick == 75}
	if tick >= 3*tickRate {
		in.left = 0.5
	}
	return in
}
