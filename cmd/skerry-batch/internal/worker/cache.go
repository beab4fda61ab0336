package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/plan"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/queue"
)

// cacheSize is the bytes of scenes and models that a worker keeps, unless one file alone is larger.
const cacheSize = 512 << 20

// A cache holds the files that were used last. They are named by content, so batches share them.
type cache struct {
	mu      sync.Mutex
	entries []*cacheEntry // the oldest first
	size    int
}

type cacheEntry struct {
	blob queue.Blob
	mu   sync.Mutex // held while fetching, so that jobs which want the same file wait for one transfer
	data []byte
}

// maxCacheEntries keeps the search short.
const maxCacheEntries = 4096

// get returns bytes that the caller must not change.
func (c *cache) get(ctx context.Context, blob queue.Blob, fetch func(context.Context, queue.Blob) ([]byte, error)) ([]byte, error) {
	entry := c.touch(blob)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.data == nil {
		data, err := fetch(ctx, blob)
		if err != nil {
			return nil, err
		}
		if queue.ByContent(data) != blob { // or one batch could change the files of another
			return nil, errors.New("a stored file does not match its SHA-256")
		}
		entry.data = data
	}
	return entry.data, nil
}

func (c *cache) touch(blob queue.Blob) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := &cacheEntry{blob: blob}
	if i := slices.IndexFunc(c.entries, func(e *cacheEntry) bool { return e.blob == blob }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else {
		c.size += blob.Size
	}
	for len(c.entries) > 0 && (c.size > cacheSize || len(c.entries) >= maxCacheEntries) {
		c.size -= c.entries[0].blob.Size
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, entry)
	return entry
}

// A planCache holds a batch's plan, once a job has fetched it.
type planCache struct {
	mu   sync.Mutex
	plan *plan.Plan
}

func (c *planCache) get(ctx context.Context, batch *queue.Batch, blob queue.Blob) (*plan.Plan, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.plan == nil {
		data, err := batch.Get(ctx, blob)
		if err != nil {
			return nil, err
		}
		decoded, err := plan.Decode(data)
		if err != nil {
			return nil, err
		}
		c.plan = decoded
	}
	return c.plan, nil
}
