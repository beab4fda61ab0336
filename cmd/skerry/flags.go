package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
)

// Bounds on flags, which turn a slip of the finger into a message instead of a crash.
const (
	maxWorkers = 4096
	maxCount   = 1 << 30
	maxScale   = 1000
	maxRepeats = 1000
)

// A parsedFlag is a flag whose value is checked as it is parsed, which makes a bad one an error of usage.
type parsedFlag struct {
	kind, text string
	parse      func(string) error
}

func (f *parsedFlag) String() string { return f.text }
func (f *parsedFlag) Type() string   { return f.kind }
func (f *parsedFlag) Set(text string) error {
	f.text = text
	return f.parse(text)
}

// countFlag adds a flag for a whole number, whose default is in *value.
func countFlag(command *cobra.Command, value *int, name string, least, most int, usage string) {
	command.Flags().Var(&parsedFlag{"int", strconv.Itoa(max(*value, 0)), func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil || *value < least || *value > most {
			return fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return nil
	}}, name, usage)
}

func wordFlag(command *cobra.Command, name, usage string, words []string, parse func(string) error) {
	command.Flags().Var(&parsedFlag{"string", "", parse}, name, usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func scaleFlag(command *cobra.Command, scale *float64) {
	*scale = 1
	command.Flags().Var(&parsedFlag{"float", "1", func(text string) (err error) {
		if *scale, err = strconv.ParseFloat(text, 64); err != nil || !(*scale > 0 && *scale <= maxScale) {
			return errors.New("it must be a positive number up to " + strconv.Itoa(maxScale))
		}
		return nil
	}}, "scale", "multiply the number of bodies in a built-in scene")
}

func solverFlag(command *cobra.Command, options *scene.Options) {
	wordFlag(command, "solver", "soft or split (default: the scene's)", []string{"soft", "split"}, func(text string) error {
		mode, err := core.ParseSolverMode(text)
		options.Solver = &mode
		return err
	})
}

// engineFlags adds the flags that choose how a world runs, apart from its workers.
func engineFlags(command *cobra.Command, options *scene.Options) {
	solverFlag(command, options)
	kernels := []string{"auto", "portable", "avx2", "avx512"}
	wordFlag(command, "kernel", "auto, portable, avx2 or avx512 (default auto)", kernels, func(text string) (err error) {
		options.Kernel, err = core.ParseKernel(text)
		return err
	})
	countFlag(command, &options.BatchSize, "batch-size", 0, maxCount, "constraints of small islands that one worker solves together (default: fit the cache)")
}

func workersFlag(command *cobra.Command, options *scene.Options) {
	countFlag(command, &options.Workers, "workers", 0, maxWorkers, "threads in all (default: every core)")
}

// allowWorkers raises GOMAXPROCS, because a pool runs no more workers than that at once.
func allowWorkers(workers int) {
	if workers > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers)
	}
}

func repeatsFlag(command *cobra.Command, repeats *int) {
	*repeats = 3
	countFlag(command, repeats, "repeats", 1, maxRepeats, "interleaved runs, of which the fastest counts")
}

// workerListFlag adds a flag for worker counts with commas between them, whose default is in *counts.
func workerListFlag(command *cobra.Command, counts *[]int, name, usage string) {
	command.Flags().Var(&parsedFlag{"ints", "", func(text string) error {
		*counts = nil
		for word := range strings.SplitSeq(text, ",") {
			count, err := strconv.Atoi(strings.TrimSpace(word))
			if err != nil || count < 1 || count > maxWorkers {
				return fmt.Errorf("it must be whole numbers from 1 to %d, with commas between them", maxWorkers)
			}
			*counts = append(*counts, count)
		}
		slices.Sort(*counts)
		*counts = slices.Compact(*counts)
		return nil
	}}, name, usage)
}

// usableWorkers returns the powers of two below the number of cores, and that number.
func usableWorkers() (counts []int) {
	cores := runtime.GOMAXPROCS(0)
	for count := 1; count < cores; count *= 2 {
		counts = append(counts, count)
	}
	return append(counts, cores)
}
