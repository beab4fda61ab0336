package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Batch is the jobs, results and files of one command.
type Batch struct {
	ID      ID
	Resumed bool // whether [Conn.Open] found it there

	conn          *Conn
	jobs, results jetstream.Stream
	consumer      jetstream.Consumer
	objects       jetstream.ObjectStore
	lease         time.Duration
	earlier       uint64 // the last sequence number of the results when it was opened
}

// Settings are fixed when a batch is first opened.
type Settings struct {
	Replicas int           // 0 for three on a cluster, and otherwise one
	Lease    time.Duration // of silence from a worker, after which its job goes to another
}

// Open creates a batch, or whatever an interrupted run has left uncreated of it.
func (c *Conn) Open(ctx context.Context, id ID, settings Settings) (*Batch, error) {
	if settings.Replicas == 0 && c.nc.ConnectedClusterName() != "" {
		settings.Replicas = 3
	}
	b, err := c.bind(ctx, id, &settings)
	if err != nil {
		return nil, fmt.Errorf("cannot create the batch with %d replicas: %w", max(settings.Replicas, 1), err)
	}
	_ = c.nc.Publish(announceSubject, nil) // workers also look for themselves
	return b, nil
}

// Join returns a batch that a submitter has opened.
func (c *Conn) Join(ctx context.Context, id ID) (*Batch, error) { return c.bind(ctx, id, nil) }

// bind looks up a batch's parts, and creates the missing ones if it has settings.
func (c *Conn) bind(ctx context.Context, id ID, settings *Settings) (*Batch, error) {
	b := &Batch{ID: id, conn: c}
	create := func(err, missing error) bool { return settings != nil && errors.Is(err, missing) }
	stream := func(config jetstream.StreamConfig) (jetstream.Stream, error) {
		return retried(ctx, func(ctx context.Context) (jetstream.Stream, error) {
			found, err := c.js.Stream(ctx, config.Name)
			if create(err, jetstream.ErrStreamNotFound) {
				config.Replicas = settings.Replicas
				return c.js.CreateStream(ctx, config)
			}
			return found, err
		})
	}
	var err error
	if b.objects, err = retried(ctx, func(ctx context.Context) (jetstream.ObjectStore, error) {
		found, err := c.js.ObjectStore(ctx, bucketPrefix+string(id))
		if create(err, jetstream.ErrBucketNotFound) {
			return c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucketPrefix + string(id), Replicas: settings.Replicas})
		}
		return found, err
	}); err != nil {
		return nil, err
	}
	if b.results, err = stream(jetstream.StreamConfig{
		Name: resultsPrefix + string(id), Subjects: []string{id.subject("done.>")}, MaxMsgsPerSubject: 1,
	}); err != nil {
		return nil, err
	}
	if b.jobs, err = stream(jetstream.StreamConfig{
		Name: jobsPrefix + string(id), Subjects: []string{id.subject("job")}, Retention: jetstream.WorkQueuePolicy,
	}); err != nil {
		return nil, err
	}
	if b.consumer, err = retried(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		found, err := b.jobs.Consumer(ctx, consumerName)
		if create(err, jetstream.ErrConsumerNotFound) {
			// Workers count tries themselves: at MaxDeliver the server would stop delivering, and leave no result.
			return b.jobs.CreateConsumer(ctx, jetstream.ConsumerConfig{
				Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: settings.Lease,
				MaxDeliver: -1, MaxAckPending: -1, MaxWaiting: maxWorkers,
			})
		}
		return found, err
	}); err != nil {
		return nil, err
	}
	b.lease = b.consumer.CachedInfo().Config.AckWait
	b.earlier = b.results.CachedInfo().State.LastSeq
	b.Resumed = b.earlier > 0 || b.jobs.CachedInfo().State.LastSeq > 0
	return b, nil
}

// maxWorkers is how many workers can wait for a job of one batch at once. Others ask again.
const maxWorkers = 1 << 16

// Remove deletes all of a batch's data. The jobs go first, so that no job outlives its result.
func (c *Conn) Remove(ctx context.Context, id ID) error {
	for _, prefix := range []string{jobsPrefix, resultsPrefix, objectsPrefix} {
		err := retry(ctx, requestTimeout, func(ctx context.Context) error { return c.js.DeleteStream(ctx, prefix+string(id)) })
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return fmt.Errorf("cannot remove batch %s: %w", id, err)
		}
	}
	return nil
}

// Batches returns, in order, the batches that have a queue of jobs.
func (c *Conn) Batches(ctx context.Context) ([]ID, error) {
	return c.list(ctx, []string{jobsPrefix}, jetstream.WithStreamListSubject(ID("*").subject("job")))
}

// Stored returns, in order, the batches that have any data, such as what an interrupted clean-up left.
func (c *Conn) Stored(ctx context.Context) ([]ID, error) {
	return c.list(ctx, []string{jobsPrefix, resultsPrefix, objectsPrefix})
}

func (c *Conn) list(ctx context.Context, prefixes []string, options ...jetstream.StreamListOpt) ([]ID, error) {
	return retried(ctx, func(ctx context.Context) (ids []ID, err error) {
		names := c.js.StreamNames(ctx, options...)
		for name := range names.Name() {
			for _, prefix := range prefixes {
				if id, found := strings.CutPrefix(name, prefix); found && idPattern.MatchString(id) {
					ids = append(ids, ID(id))
				}
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids), names.Err()
	})
}

// OnOpen calls notify when a batch is opened, until stop is called.
func (c *Conn) OnOpen(notify func()) (stop func(), err error) {
	return c.subscribe(announceSubject, func(*nats.Msg) { notify() })
}

func (c *Conn) subscribe(subject string, handle nats.MsgHandler) (stop func(), err error) {
	subscription, err := c.nc.Subscribe(subject, handle)
	return func() { _ = subscription.Unsubscribe() }, err
}

// Status is how far a batch has got.
type Status struct {
	Created         time.Time
	Submitted, Left int
}

// Status asks the server about a batch's jobs.
func (c *Conn) Status(ctx context.Context, id ID) (Status, error) {
	info, err := c.streamInfo(ctx, jobsPrefix+string(id))
	if err != nil {
		return Status{}, err
	}
	return Status{info.Created, int(info.State.LastSeq), int(info.State.Msgs)}, nil
}

// ErrRemoved is the error for a batch that is no longer there.
var ErrRemoved = errors.New("the batch has been removed from the server")

// streamInfo makes a new handle, because Stream.Info writes to the old one without a lock.
func (c *Conn) streamInfo(ctx context.Context, name string) (*jetstream.StreamInfo, error) {
	stream, err := retried(ctx, func(ctx context.Context) (jetstream.Stream, error) { return c.js.Stream(ctx, name) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, ErrRemoved
	} else if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}
