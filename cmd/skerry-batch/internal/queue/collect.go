package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	quietSpell   = 2 * time.Second // without a result, after which the submitter checks that none is stuck
	resultBuffer = 8 << 20         // bytes on their way; a server cuts off a client that is 64 MiB behind
)

// A Result is what a worker stored for a job.
type Result struct {
	Job     int
	Data    []byte
	Earlier bool // it was there when the batch was opened
}

// Collect hands over the result of each of count jobs once, in the order in which they were stored.
func (b *Batch) Collect(ctx context.Context, count int, take func(Result) error) error {
	c := collector{Batch: b, seen: make([]bool, count), missing: count, take: take}
	for c.missing > 0 {
		if err := c.follow(ctx); err != nil {
			return err
		}
	}
	return nil
}

type collector struct {
	*Batch
	seen    []bool
	missing int
	last    uint64 // the sequence number of the last message taken
	take    func(Result) error
}

// follow takes results until it has all, or until its consumer needs replacing, as when its server has died.
func (c *collector) follow(ctx context.Context) error {
	consumer, err := retried(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		return c.results.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: c.last + 1, MaxResetAttempts: 1,
		})
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return ErrRemoved
	} else if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(resultBuffer))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for c.missing > 0 {
		wait, cancel := context.WithTimeout(ctx, quietSpell)
		message, err := messages.Next(jetstream.NextContext(wait))
		quiet := wait.Err() != nil
		cancel()
		if err == nil {
			if err := c.receive(ctx, message); err != nil {
				return err
			}
			continue
		}
		if !quiet && !pause(ctx) {
			return ctx.Err()
		}
		if behind, err := c.isBehind(ctx); behind || !quiet || err != nil {
			return err
		}
	}
	return nil
}

// isBehind tells whether the server has results that have not arrived, and fails if no more can come.
func (c *collector) isBehind(ctx context.Context) (bool, error) {
	jobs, err := c.conn.Status(ctx, c.ID) // first, because a job leaves the queue after its result is stored
	if err != nil {
		return false, err
	}
	results, err := c.conn.streamInfo(ctx, resultsPrefix+string(c.ID))
	if err != nil {
		return false, err
	}
	behind := results.State.LastSeq > c.last
	if !behind && jobs.Submitted == len(c.seen) && jobs.Left == 0 {
		return false, fmt.Errorf("the server has lost the results of %d jobs of batch %s; remove the batch, and run it again", c.missing, c.ID)
	}
	return behind, nil
}

func (c *collector) receive(ctx context.Context, message jetstream.Msg) error {
	meta, err := message.Metadata()
	if err != nil {
		return err
	}
	c.last = meta.Sequence.Stream
	job, isResult := c.ID.resultOf(message.Subject())
	if !isResult || job < 0 || job >= len(c.seen) || c.seen[job] {
		return nil
	}
	data := message.Data()
	if message.Headers().Get(blobHeader) != "" {
		var blob Blob
		if err = json.Unmarshal(data, &blob); err == nil {
			data, err = c.Get(ctx, blob)
		}
		if err != nil {
			return fmt.Errorf("cannot fetch the result of job %d: %w", job, err)
		}
	}
	c.seen[job] = true
	c.missing--
	return c.take(Result{job, data, c.last <= c.earlier})
}
