package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"
)

func TestCtrlCSaves(t *testing.T) {
	file, recording := filepath.Join(t.TempDir(), "s"), filepath.Join(t.TempDir(), "r.csv")
	go func() {
		// The recording is made once the command listens for the signal.
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if _, err := os.Stat(recording); err == nil {
				_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
				return
			}
		}
	}()
	status, _, stderr := skerry(line("run tumbler --scale 0.05 --steps 1000000 --save", file, "--record", recording)...)
	taken := regexp.MustCompile(`interrupted after (\d+) of`).FindStringSubmatch(stderr)
	if status != 1 || taken == nil {
		t.Fatalf("status %d: %s", status, stderr)
	}
	if got, want := hashAfter(t, line("run --steps 0", file)), hashAfter(t, line("run tumbler --scale 0.05 --steps", taken[1])); got != want {
		t.Errorf("the snapshot has the hash %s, and a run of %s steps has %s", got, taken[1], want)
	}
}

func TestASaveThatRunsOutOfRoomLeavesTheOldFile(t *testing.T) {
	file := put(t, "s", []byte("old"))
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	status, _, stderr := skerry(line("run many_pyramids --steps 0 --save", file)...)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if status != 1 || !bytes.Equal(must(os.ReadFile(file)), []byte("old")) || len(must(os.ReadDir(filepath.Dir(file)))) != 1 {
		t.Errorf("status %d, and the old file is not whole or not alone: %s", status, stderr)
	}
}
