package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skerry-physics/skerry/cmd/internal/cli"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/natstest"
)

func TestAClusterLosesTheSubmitterAWorkerAndANode(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for elections")
	}
	t.Parallel()
	const jobs = 60
	folder := t.TempDir()
	skerry := filepath.Join(folder, "skerry.exe")
	if output, err := exec.Command("go", "build", "-o", skerry, "../skerry").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	path, out := write(t, folder, "ball.json", rolling(0)), filepath.Join(folder, "out.jsonl")
	steps := fmt.Sprint(stepsFor(t, path, 30*time.Millisecond))
	nodes, urls := spawnServers(t, 3)
	workers := []*process{spawnWorker(t, urls, "a"), spawnWorker(t, urls, "b"), spawnWorker(t, urls, "c")}
	for _, w := range workers {
		w.awaitLog(t, "is ready")
	}
	// The lease is shorter than an election, so jobs are delivered twice, and their results race.
	args := []string{"run", path, "--sweep", write(t, folder, "sweep.json", speeds(jobs)), "--steps", steps,
		"--nats", urls, "--out", out, "--lease", "2s", "--tries", "20", "--snapshot-every", "20ms"}

	submitter := spawn(t, "skerry-batch", args...)
	await(t, "results", func() bool { return countLines(out) >= 5 })
	submitter.kill()
	submitter = spawn(t, "skerry-batch", args...)
	submitter.awaitLog(t, "resuming batch")
	leader := queueLeader(t, urls)
	await(t, "a worker to be in the middle of a job", func() bool {
		log := workers[0].log.String()
		return strings.LastIndex(log, ": starting") > strings.LastIndex(log, ": done")
	})
	workers[0].kill()
	nodes[leader].kill()
	if done := countLines(out); done == jobs {
		t.Fatal("the batch was over before the faults")
	}
	submitter.awaitExit(t, 0)

	for i, r := range results(t, out, jobs) {
		output, err := exec.Command(skerry, "run", write(t, folder, "plain.json", rolling(i+1)), "--steps", steps, "--workers", "1", "--json").Output()
		check(t, err)
		var plain struct{ Hash string }
		check(t, json.Unmarshal(output, &plain))
		if r.Hash != plain.Hash || r.Hash == "" {
			t.Errorf("%+v, where skerry run gives %s", r, plain.Hash)
		}
	}
	expectNoBatches(t, urls)
}

// queueLeader returns the node whose loss hurts most: the one that hands out the jobs.
func queueLeader(t *testing.T, urls string) (node int) {
	nc, err := nats.Connect(urls)
	check(t, err)
	defer nc.Close()
	js := must(jetstream.New(nc))
	stream, err := js.StreamNameBySubject(t.Context(), "skerry.*.job")
	check(t, err)
	consumer, err := js.Consumer(t.Context(), stream, "workers")
	check(t, err)
	cluster := consumer.CachedInfo().Cluster
	if _, err := fmt.Sscanf(cluster.Leader, "n%d", &node); err != nil || len(cluster.Replicas) != 2 {
		t.Fatalf("the queue is not on three nodes: %+v", cluster)
	}
	return node
}

func TestALargeSceneAndALargeResultGetThrough(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 50 MB")
	}
	t.Parallel()
	const bodies, side = 12_000, 1600
	var heights []byte
	for i := range side * side {
		heights = fmt.Appendf(heights, "-1.%016d,", i*i%1_000_000_007*7_919_001)
	}
	text := strings.Replace(crowd(bodies), `"shapes": {`, fmt.Sprintf(
		`"shapes": {"land": {"type": "heightField", "columns": %d, "rows": %[1]d, "cellX": 1, "cellZ": 1, "heights": [%s]}, `, side, heights), 1)
	text = strings.Replace(text, `"bodies": [`, `"bodies": [{"shape": "land", "motion": "static"}, `, 1)
	folder := t.TempDir()
	path, out := write(t, folder, "large.json", text), filepath.Join(folder, "out.jsonl")
	_, url := spawnServers(t, 1)
	spawnWorker(t, url, "a")
	spawn(t, "skerry-batch", "run", path, "--steps", "3", "--nats", url, "--out", out).awaitExit(t, 0)
	if r := results(t, out, 1)[0]; r.Hash != plainHash(t, path, 3) || len(r.Bodies) != bodies+1 {
		t.Errorf("hash %s, %d bodies", r.Hash, len(r.Bodies))
	}
	if size := must(os.Stat(out)).Size(); len(text) < 50e6 || size <= server.MAX_PAYLOAD_SIZE {
		t.Errorf("the scene has only %d bytes, or the result only %d", len(text), size)
	}
	expectNoBatches(t, url)
}

func TestAnotherWorkerGoesOnFromTheLastSnapshot(t *testing.T) {
	for name, c := range map[string]struct {
		signal os.Signal
		try    int
	}{"killed": {os.Kill, 2}, "interrupted": {os.Interrupt, 1}} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && c.signal == os.Interrupt {
				t.Skip("Windows cannot send that signal")
			}
			t.Parallel()
			url, folder := natstest.Start(t, &server.Options{}).ClientURL(), t.TempDir()
			path, out := write(t, folder, "ball.json", rolling(1)), filepath.Join(folder, "out.jsonl")
			steps := stepsFor(t, path, time.Second)
			first := spawnWorker(t, url, "first")
			submitter := spawn(t, "skerry-batch", "run", path, "--steps", fmt.Sprint(steps), "--nats", url, "--out", out, "--lease", "2s", "--snapshot-every", "50ms")
			first.awaitLog(t, "stored a snapshot")
			check(t, first.Process.Signal(c.signal))
			<-first.ended
			spawnWorker(t, url, "second")
			submitter.awaitExit(t, 0)
			if r := results(t, out, 1)[0]; r.Worker != "second" || r.Try != c.try || r.ResumedAt == 0 || r.Bodies[1].Name != "ball" || r.Hash != plainHash(t, path, steps) {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestAJobThatKillsWorkersIsGivenUp(t *testing.T) {
	t.Parallel()
	url, folder := natstest.Start(t, &server.Options{}).ClientURL(), t.TempDir()
	out := filepath.Join(folder, "out.jsonl")
	submitter := spawn(t, "skerry-batch", "run", write(t, folder, "ball.json", rolling(1)), "--steps", "1000000000",
		"--nats", url, "--out", out, "--lease", "1s", "--tries", "2")
	for try := 1; try <= 2; try++ {
		victim := spawnWorker(t, url, "victim")
		victim.awaitLog(t, fmt.Sprintf("starting try %d of 2", try))
		victim.kill()
	}
	spawnWorker(t, url, "survivor")
	submitter.awaitExit(t, cli.ExitFailure)
	if r := results(t, out, 1)[0]; !strings.Contains(r.Error, "given up after 2 tries") {
		t.Errorf("%+v", r)
	}
}

func TestAKilledLocalRunResumesAndRepeatsNoJob(t *testing.T) {
	t.Parallel()
	const jobs = 30
	folder := t.TempDir()
	path, out := write(t, folder, "ball.json", rolling(1)), filepath.Join(folder, "out.jsonl")
	steps := stepsFor(t, path, 30*time.Millisecond)
	args := []string{"run", path, "--sweep", write(t, folder, "sweep.json", speeds(jobs)), "--steps", fmt.Sprint(steps), "--out", out, "--workers", "1"}
	first := spawn(t, "skerry-batch", args...)
	await(t, "results", func() bool { return countLines(out) >= 3 })
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", first.Process.Pid)) // on Linux
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			t.Error("a local run has a socket")
		}
	}
	if _, stderr := expect(t, cli.ExitFailure, args...); !strings.Contains(stderr, "in use by another run") {
		t.Errorf("a second run says %q", stderr)
	}
	first.kill()
	before := must(os.ReadFile(out))
	check(t, os.Truncate(out, int64(len(before)-10)))

	_, stderr := expect(t, 0, args...)
	if after := must(os.ReadFile(out)); !strings.HasPrefix(string(after), string(before)) || !strings.Contains(stderr, "before this run") {
		t.Errorf("the first run's lines, which name its process, are gone; the second said %q", stderr)
	}
	if last := results(t, out, jobs)[jobs-1]; last.Hash != plainHash(t, write(t, folder, "last.json", rolling(jobs)), steps) {
		t.Errorf("%+v", last)
	}
	if _, err := os.Stat(out + storeSuffix); err == nil {
		t.Error("the store is left")
	}
}
