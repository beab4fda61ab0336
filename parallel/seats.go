package parallel

// A helper sits in one slot of one Runner and stays there between loops, so that it watches a single word for work and
// finds its share of the data still in its cache. Seats are filled from the lowest, as a loop of n chunks uses only the
// first n slots.

// vacancies returns the number of slots in the latest loop's team from the first empty one on.
func (r *Runner) vacancies() int64 {
	return int64(r.currentJob().team(r.slots)) - r.firstFree.Load()
}

// takeSeat returns the lowest empty slot, if the latest loop can use it.
func (r *Runner) takeSeat() (slot int, ok bool) {
	r.seatLock.Lock()
	defer r.seatLock.Unlock()
	if r.vacancies() <= 0 {
		return 0, false
	}
	slot = int(r.firstFree.Load())
	r.occupied[slot] = true
	next := slot + 1
	for next < r.slots && r.occupied[next] {
		next++
	}
	r.firstFree.Store(int64(next))
	r.seated.Add(1)
	return slot, true
}

func (r *Runner) leaveSeat(slot int) {
	r.seatLock.Lock()
	defer r.seatLock.Unlock()
	r.occupied[slot] = false
	r.firstFree.Store(min(r.firstFree.Load(), int64(slot)))
	r.seated.Add(-1)
}
