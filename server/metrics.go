package server

import (
	"net/http"
	"runtime/metrics"
	"time"

	model "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/skerry-physics/skerry/server/internal/host"
)

// metrics uses Prometheus's encoder without its client library, which imports expvar and so would publish the
// embedding program's command line on http.DefaultServeMux.
func (s *Server) metrics(w http.ResponseWriter, _ *http.Request) error {
	worlds, meter := s.host.List(), &s.host.Meter
	var running, faulty, bodies, awake, joints, contacts int
	for _, world := range worlds {
		bodies, awake, joints, contacts = bodies+world.Bodies, awake+world.AwakeBodies, joints+world.Joints, contacts+world.Contacts
		if world.Running {
			running++
		}
		if world.Fault != "" {
			faulty++
		}
	}
	runtime := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/sched/goroutines:goroutines"}}
	metrics.Read(runtime)

	format := expfmt.NewFormat(expfmt.TypeTextPlain)
	w.Header().Set("Content-Type", string(format))
	encoder := expfmt.NewEncoder(w, format)
	for _, family := range []*model.MetricFamily{
		tickTimes(meter),
		stageTimes(meter),
		counter("skerry_realtime_ticks_total", "Ticks taken in real time.", meter.Timed.Load()),
		counter("skerry_late_ticks_total", "Ticks in real time that ended after the next was due.", meter.Late.Load()),
		counter("skerry_skipped_ticks_total", "Ticks that a world was too far behind to take.", meter.Skipped.Load()),
		gauge("skerry_worlds", "Worlds.", len(worlds)),
		gauge("skerry_running_worlds", "Worlds that run in real time.", running),
		gauge("skerry_faulty_worlds", "Worlds that the server has stopped.", faulty),
		gauge("skerry_bodies", "Bodies in all worlds.", bodies),
		gauge("skerry_awake_bodies", "Awake bodies in all worlds.", awake),
		gauge("skerry_joints", "Joints in all worlds.", joints),
		gauge("skerry_contacts", "Contacts solved in the last tick of each world.", contacts),
		gauge("skerry_streams", "Open streams.", s.streams.Load()),
		counter("skerry_dropped_streams_total", "Streams ended because the client was too slow.", s.droppedStreams.Load()),
		counter("skerry_storage_errors_total", "Writes to the store that failed.", meter.StorageErrors.Load()),
		gauge("go_gc_heap_live_bytes", "Heap in use after the last collection.", runtime[0].Value.Uint64()),
		gauge("go_memory_classes_total_bytes", "Memory that the Go runtime has mapped.", runtime[1].Value.Uint64()),
		gauge("go_goroutines", "Goroutines.", runtime[2].Value.Uint64()),
	} {
		if encoder.Encode(family) != nil {
			break // the client has gone
		}
	}
	return nil
}

func family(name, help string, kind model.MetricType, series ...*model.Metric) *model.MetricFamily {
	return &model.MetricFamily{Name: &name, Help: &help, Type: &kind, Metric: series}
}

func gauge[N int | int64 | uint64](name, help string, value N) *model.MetricFamily {
	return family(name, help, model.MetricType_GAUGE, &model.Metric{Gauge: &model.Gauge{Value: new(float64(value))}})
}

func counter(name, help string, value uint64) *model.MetricFamily {
	return family(name, help, model.MetricType_COUNTER, &model.Metric{Counter: &model.Counter{Value: new(float64(value))}})
}

func stageTimes(meter *host.Meter) *model.MetricFamily {
	var series []*model.Metric
	for _, stage := range meter.Stages {
		series = append(series, &model.Metric{
			Label:   []*model.LabelPair{{Name: new("stage"), Value: new(stage.String())}},
			Counter: &model.Counter{Value: new(time.Duration(meter.StageTime[stage].Load()).Seconds())},
		})
	}
	return family("skerry_stage_seconds_total", "Wall time of ticks, by stage.", model.MetricType_COUNTER, series...)
}

func tickTimes(meter *host.Meter) *model.MetricFamily {
	histogram, count := &model.Histogram{SampleSum: new(time.Duration(meter.TickTime.Load()).Seconds())}, uint64(0)
	for i, bound := range meter.Bounds {
		count += meter.Buckets[i].Load()
		histogram.Bucket = append(histogram.Bucket, &model.Bucket{UpperBound: new(bound.Seconds()), CumulativeCount: new(count)})
	}
	histogram.SampleCount = new(count + meter.Buckets[len(meter.Bounds)].Load())
	return family("skerry_tick_seconds", "Wall time of a tick.", model.MetricType_HISTOGRAM, &model.Metric{Histogram: histogram})
}
