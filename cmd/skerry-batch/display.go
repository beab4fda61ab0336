package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/skerry-physics/skerry/cmd/internal/cli"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/queue"
)

const (
	rateWindow  = 5 * time.Second  // over which the bar's speed is taken
	lonelyAfter = 10 * time.Second // without a sign of a worker, the user is told
)

// A display is the submitter's standard error: messages, and on a terminal a progress bar. It is safe for concurrent use.
type display struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	bar      *progressbar.ProgressBar // or nil
	start    time.Time
	recent   []work
	heard    bool            // from a worker that takes jobs
	refusers map[string]bool // the workers that have said why they take none
}

type work struct {
	at        time.Time
	bodySteps int64
}

func newDisplay(out io.Writer) *display {
	file, ok := out.(*os.File)
	return &display{out: out, terminal: ok && term.IsTerminal(int(file.Fd())), refusers: map[string]bool{}}
}

func (d *display) logf(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.print(format, args...)
}

func (d *display) print(format string, args ...any) {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
	_, _ = fmt.Fprintln(d.out, cli.OneLine(fmt.Sprintf(format, args...)))
}

// begin shows the bar until end is called.
func (d *display) begin(jobs int) (end func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.start = time.Now()
	if d.terminal {
		d.bar = progressbar.NewOptions(jobs,
			progressbar.OptionSetWriter(d.out),
			progressbar.OptionSetDescription(speed(0)),
			progressbar.OptionSetWidth(20),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.bar != nil {
			_ = d.bar.Clear()
		}
		d.bar = nil
	}
}

func (d *display) jobDone(earlier bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.heard = d.heard || !earlier
	if d.bar != nil {
		_ = d.bar.Add(1)
	}
}

func (d *display) pulse(p queue.Pulse) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.Refusal != "" {
		if !d.refusers[p.Worker] {
			d.print("worker %s takes no job: %s", p.Worker, p.Refusal)
		}
		d.refusers[p.Worker] = true
		return
	}
	d.heard = true
	if d.bar == nil {
		return
	}
	now := time.Now()
	d.recent = append(d.recent, work{now, p.BodySteps})
	for now.Sub(d.recent[0].at) > rateWindow {
		d.start, d.recent = d.recent[0].at, d.recent[1:]
	}
	var sum int64
	for _, w := range d.recent {
		sum += w.bodySteps
	}
	d.bar.Describe(speed(float64(sum) / max(now.Sub(d.start), time.Millisecond).Seconds()))
}

func (d *display) mentionIfLonely() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.heard {
		d.print(`no worker has reported yet; "skerry-batch work --nats URL" starts one`)
	}
}

func speed(bodySteps float64) string {
	if bodySteps >= 1e6 {
		return fmt.Sprintf("%.1f million body-steps/s", bodySteps/1e6)
	}
	return fmt.Sprintf("%.0f body-steps/s", bodySteps)
}
