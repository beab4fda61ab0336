package host

import (
	"sync"
	"time"

	"github.com/skerry-physics/skerry/server/internal/store"
)

// startMarking has the ticks of running worlds stored once in each saveInterval, until stopMarking is called.
func (h *Host) startMarking() {
	var marking sync.WaitGroup
	stop := make(chan struct{})
	h.stopMarking = func() {
		close(stop)
		marking.Wait()
	}
	if h.store == nil {
		return
	}
	marking.Go(func() {
		for interval := time.Tick(saveInterval); ; {
			select {
			case <-stop:
				return
			case <-interval:
				h.mark()
			}
		}
	})
}

func (h *Host) mark() {
	marks := map[string]store.Mark{}
	for _, status := range h.List() {
		if status.Running {
			marks[status.ID] = store.Mark{Serial: status.serial, Tick: status.Tick}
		}
	}
	if len(marks) == 0 {
		return
	}
	err := h.store.PutMarks(marks)
	if h.marksFail.Store(err != nil); err != nil {
		h.Meter.StorageErrors.Add(1)
		h.Log.Error("the store failed", "error", err)
	}
}
