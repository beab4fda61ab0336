package queue

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/natstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(i int) Job { return Job{Index: i} }

// open returns a batch with some jobs, on a server of its own.
func open(t *testing.T, options *server.Options, lease time.Duration, jobs int) (context.Context, *Batch) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	conn, err := Connect(ctx, natstest.Start(t, options).ClientURL(), func(string, ...any) {})
	check(t, err)
	t.Cleanup(conn.Close)
	b, err := conn.Open(ctx, NewID(1, nil), Settings{Lease: lease})
	check(t, err)
	check(t, b.Submit(ctx, jobs, numbered, func() error { return nil }))
	return ctx, b
}

// take waits for a job, and recalls its past.
func take(ctx context.Context, t *testing.T, b *Batch) (l *Lease, finished bool) {
	t.Helper()
	for l == nil {
		check(t, ctx.Err())
		var err error
		l, err = b.Take(ctx)
		check(t, err)
	}
	finished, err := l.Recall(ctx)
	check(t, err)
	return l, finished
}

func TestRivalSubmittersQueueEachJobOnce(t *testing.T) {
	ctx, b := open(t, &server.Options{}, time.Minute, 3)
	const jobs = 3*submitWindow + 7
	results := make(chan error)
	for range 2 {
		go func() {
			results <- b.Submit(ctx, jobs, numbered, func() error { return errors.New("uploaded again") })
		}()
	}
	check(t, errors.Join(<-results, <-results))
	if status, err := b.conn.Status(ctx, b.ID); err != nil || status.Left != jobs {
		t.Fatalf("%+v, %v", status, err)
	}
	for i := range jobs {
		l, _ := take(ctx, t, b)
		if l.Close(); l.Index != i {
			t.Fatalf("job %d came in place of %d", l.Index, i)
		}
	}
}

func TestOnlyTheFirstResultCounts(t *testing.T) {
	ctx, b := open(t, &server.Options{}, 100*time.Millisecond, 1)
	slow, _ := take(ctx, t, b)
	slow.Close()
	quick, _ := take(ctx, t, b)
	defer quick.Close()
	check(t, quick.Finish(ctx, []byte("first")))
	check(t, slow.Finish(ctx, []byte("second")))
	var got []string
	check(t, b.Collect(ctx, 1, func(r Result) error { got = append(got, string(r.Data)); return nil }))
	if quick.Try() != 2 || len(got) != 1 || got[0] != "first" {
		t.Errorf("try %d, results %q", quick.Try(), got)
	}
}

func TestAJobWithAResultIsNotRunAgain(t *testing.T) {
	ctx, b := open(t, &server.Options{}, 100*time.Millisecond, 1)
	first, _ := take(ctx, t, b)
	_, err := b.conn.js.Publish(ctx, b.ID.resultSubject(0), []byte("stored, but not acknowledged"))
	check(t, err)
	first.Close()
	second, finished := take(ctx, t, b)
	if second.Close(); !finished {
		t.Error("the result was overlooked")
	}
}

func TestALeaseIsRenewedAndAReturnIsNotATry(t *testing.T) {
	const lease = 2 * time.Second
	ctx, b := open(t, &server.Options{}, lease, 1)
	first, _ := take(ctx, t, b)
	for start := time.Now(); time.Since(start) < lease+pullWait/2; {
		if l, err := b.Take(ctx); l != nil || err != nil {
			t.Fatalf("a job in hand was delivered again, or %v", err)
		}
	}
	check(t, first.Save(ctx, []byte("old"), Progress{Steps: 1}))
	check(t, first.Save(ctx, []byte("new"), Progress{Steps: 2}))
	check(t, first.Return(ctx))
	first.Close()
	second, _ := take(ctx, t, b)
	defer second.Close()
	snapshot, progress, err := second.Snapshot(ctx)
	if err != nil || second.Try() != 1 || string(snapshot) != "new" || progress.Steps != 2 {
		t.Errorf("try %d has %q at %+v, %v", second.Try(), snapshot, progress, err)
	}
	if objects, err := b.objects.List(ctx); err != nil || len(objects) != 1 {
		t.Errorf("%d snapshots are kept, %v", len(objects), err)
	}
}

func TestAResultOfSeveralPartsPassesASmallPayloadLimit(t *testing.T) {
	ctx, b := open(t, &server.Options{MaxPayload: 32 << 10}, time.Minute, 1)
	want := make([]byte, partSize+1)
	_, _ = rand.Read(want)
	l, _ := take(ctx, t, b)
	defer l.Close()
	check(t, l.Finish(ctx, want))
	var got []byte
	check(t, b.Collect(ctx, 1, func(r Result) error { got = r.Data; return nil }))
	if !bytes.Equal(got, want) {
		t.Errorf("got %d other bytes", len(got))
	}
}

func TestAFullStoreIsAnErrorAndNotAWait(t *testing.T) {
	ctx, b := open(t, &server.Options{JetStreamMaxStore: 1 << 20, JetStreamMaxMemory: 1 << 20}, time.Minute, 1)
	data := make([]byte, 4<<20)
	if err := b.Put(ctx, ByContent(data), data); err == nil || !strings.Contains(err.Error(), "resources") {
		t.Errorf("got %v", err)
	}
}

func TestCollectingEndsWhenNoResultCanCome(t *testing.T) {
	ctx, b := open(t, &server.Options{}, time.Minute, 1)
	ignore := func(Result) error { return nil }
	check(t, b.jobs.Purge(ctx))
	if err := b.Collect(ctx, 1, ignore); err == nil || !strings.Contains(err.Error(), "lost the results of 1 jobs") {
		t.Errorf("a lost job gives %v", err)
	}
	check(t, b.conn.Remove(ctx, b.ID))
	if err := b.Collect(ctx, 1, ignore); !errors.Is(err, ErrRemoved) {
		t.Errorf("a removed batch gives %v", err)
	}
	if ids, err := b.conn.Stored(ctx); err != nil || len(ids) != 0 {
		t.Errorf("%v are left, %v", ids, err)
	}
}

func TestIDsTellVersionsApart(t *testing.T) {
	if NewID(3, nil).Check(3) != nil || NewID(3, nil).Check(4) == nil || ID("s3p999-ab").Check(3) == nil {
		t.Error("a version was misjudged")
	}
}
