package cpu

import "unsafe"

// mostPrefetched is in bytes. Past it, the CPU's own prefetcher has taken over.
const mostPrefetched = 4096

// PrefetchValue prefetches what p points to.
func PrefetchValue[T any](p *T) {
	prefetchLines(unsafe.Pointer(p), min(unsafe.Sizeof(*p), mostPrefetched))
}

// PrefetchSlice prefetches the start of s.
func PrefetchSlice[T any](s []T) {
	if len(s) > 0 {
		prefetchLines(unsafe.Pointer(&s[0]), min(uintptr(len(s))*unsafe.Sizeof(s[0]), mostPrefetched))
	}
}

// ClaimRows starts to take some records of a table from other cores' caches, to be written. Any number is safe as a row.
func ClaimRows[T any](table []T, rows []int32) {
	if len(table) > 0 && len(rows) > 0 {
		claimRows(unsafe.Pointer(&table[0]), unsafe.Sizeof(table[0]), &rows[0], len(rows))
	}
}

// PrefetchEach prefetches the start of some records of a table. Any number is safe as a row.
func PrefetchEach[T any](table []T, rows []int32) {
	if len(table) > 0 && len(rows) > 0 {
		prefetchRows(unsafe.Pointer(&table[0]), unsafe.Sizeof(table[0]), &rows[0], len(rows))
	}
}

// PrefetchRecords is like [PrefetchEach], for all the lines of each record.
func PrefetchRecords[T any](table []T, rows []int32) {
	const line = 64 // bytes
	for at, size := uintptr(0), unsafe.Sizeof(table[0]); at < size && len(table) > 0 && len(rows) > 0; at += line {
		prefetchRows(unsafe.Add(unsafe.Pointer(&table[0]), at), size, &rows[0], len(rows))
	}
}

// ClaimRecords is like [ClaimRows], for records of two cache lines.
func ClaimRecords[T any](table []T, rows []int32) {
	if size := unsafe.Sizeof(table[0]); len(table) > 0 && len(rows) > 0 {
		claimRows(unsafe.Pointer(&table[0]), size, &rows[0], len(rows))
		claimRows(unsafe.Add(unsafe.Pointer(&table[0]), size-1), size, &rows[0], len(rows))
	}
}
