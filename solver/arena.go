package solver

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/skerry-physics/skerry/internal/world/soa"
)

// arena hands out runs of blocks of any kind, one after another. It grows by adding pages, so a batch that keeps growing
// leaves no garbage.
type arena struct {
	pages      []page
	page, used int
	reached    int // pages, since it was last trimmed
}

// A page is cache lines. Each field of a block is one.
type page []soa.Floats

// largestPage is in lines. It holds several of the longest runs, so little is left over at its end.
const largestPage = 8192

func (a *arena) rewind() { a.page, a.used = 0, 0 }

// takeBlocks returns blocks that may hold anything.
func takeBlocks[Block any](a *arena, from *stock, blocks int) []Block {
	var block *Block
	lines := a.take(from, blocks*int(unsafe.Sizeof(*block)/unsafe.Sizeof(soa.Floats{})))
	return unsafe.Slice((*Block)(unsafe.Pointer(unsafe.SliceData(lines))), blocks)
}

func (a *arena) take(from *stock, lines int) page {
	for ; a.page < len(a.pages) && a.used+lines > len(a.pages[a.page]); a.page++ {
		a.used = 0
	}
	if a.page == len(a.pages) {
		size := 0
		for _, p := range a.pages {
			size += len(p)
		}
		a.pages = append(a.pages, from.take(lines, min(3*size, largestPage)))
	}
	a.used, a.reached = a.used+lines, max(a.reached, a.page+1)
	return a.pages[a.page][a.used-lines : a.used]
}

// trim gives up the pages that it has not used since the last call.
func (a *arena) trim(to *stock) {
	kept := max(a.reached, min(len(a.pages), 1))
	to.pages = append(to.pages, a.pages[kept:]...)
	a.pages, a.reached = a.pages[:kept], 0
}

// stock is the pages that no arena holds. A growing pile passes from worker to worker and then to a team, and each would
// otherwise keep rows for all of it.
type stock struct {
	mutex sync.Mutex
	pages []page
}

// take returns a page of at least so many lines. If it has to make one, that is of the wanted size or more.
func (s *stock) take(least, wanted int) page {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	i := slices.IndexFunc(s.pages, func(p page) bool { return len(p) >= least })
	if i < 0 {
		return make(page, max(least, wanted))
	}
	found := s.pages[i]
	s.pages = slices.Delete(s.pages, i, i+1)
	return found
}
