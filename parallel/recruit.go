package parallel

import "iter"

// A Runner whose helpers are all seated starts a loop without any of this. One with empty seats puts itself on the
// pool's board, which idle helpers watch, and wakes parked ones.

// recruit seeks helpers for r's empty seats, if the budget allows it more. Only the holder of a chunk may call it, so
// that no advert outlasts its loop.
func (p *Pool) recruit(r *Runner) {
	if p.helperBudget() > r.seated.Load() {
		p.advertise(r)
		p.wakeFor(r)
	}
}

// wakeFor wakes helpers for r's empty seats. Waking costs microseconds, so it wakes at most two, and each of those
// recruits in its turn.
func (p *Pool) wakeFor(r *Runner) {
	for woken := 0; woken < 2; {
		awake := p.awake.Load()
		if awake >= p.helperBudget() || p.unseated.Load() >= r.vacancies() {
			return
		}
		if p.awake.CompareAndSwap(awake, awake+1) {
			p.unseated.Add(1)
			p.wake <- struct{}{} // never blocks: there is room for a token per helper
			woken++
		}
	}
}

// advertise puts r on the board. If that is full there is work for every helper already, and r asks again at its next
// chunk.
func (p *Pool) advertise(r *Runner) {
	if r.advert.Load() != nil {
		return
	}
	r.seatLock.Lock()
	defer r.seatLock.Unlock()
	for i := 0; i < len(p.board) && r.advert.Load() == nil; i++ {
		if place := &p.board[i]; place.Load() == nil && place.CompareAndSwap(nil, r) {
			p.adverts.Add(1)
			r.advert.Store(place)
		}
	}
}

// withdraw takes r off the board, if it is there.
func (p *Pool) withdraw(r *Runner) {
	if r.advert.Load() == nil {
		return
	}
	r.seatLock.Lock()
	defer r.seatLock.Unlock()
	if place := r.advert.Swap(nil); place != nil {
		place.Store(nil)
		p.adverts.Add(-1)
	}
}

// advertisers yields the Runners on the board. Different offsets start at different ones, to spread the helpers.
func (p *Pool) advertisers(offset int) iter.Seq[*Runner] {
	return func(yield func(*Runner) bool) {
		adverts := int(p.adverts.Load())
		if adverts == 0 {
			return
		}
		first := offset % adverts // the board fills from its start
		for i := range p.board {
			if r := p.board[(first+i)%len(p.board)].Load(); r != nil && !yield(r) {
				return
			}
		}
	}
}
