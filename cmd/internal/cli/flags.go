package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
)

// Bounds on flags, which turn a slip of the finger into a message instead of a crash.
const (
	MaxWorkers = 4096
	MaxCount   = 1 << 30
	maxScale   = 1000
)

// Parsed returns a flag whose value is checked as it is parsed, which makes a bad one an error of usage. Help shows
// its kind, and text as the default.
func Parsed(kind, text string, parse func(string) error) pflag.Value {
	return &parsedFlag{kind, text, parse}
}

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

// CountFlag adds a flag for a whole number, whose default is in *value.
func CountFlag(command *cobra.Command, value *int, name string, least, most int, usage string) {
	command.Flags().Var(Parsed("int", strconv.Itoa(max(*value, 0)), func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil || *value < least || *value > most {
			return fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return nil
	}), name, usage)
}

// WordFlag adds a flag for which the shell completes the words.
func WordFlag(command *cobra.Command, name, usage string, words []string, parse func(string) error) {
	command.Flags().Var(Parsed("string", "", parse), name, usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// ScaleFlag adds --scale, for built-in scenes.
func ScaleFlag(command *cobra.Command, scale *float64) {
	*scale = 1
	command.Flags().Var(Parsed("float", "1", func(text string) (err error) {
		if *scale, err = strconv.ParseFloat(text, 64); err != nil || !(*scale > 0 && *scale <= maxScale) {
			return errors.New("it must be a positive number up to " + strconv.Itoa(maxScale))
		}
		return nil
	}), "scale", "multiply the number of bodies in a built-in scene")
}

// SolverFlag adds --solver.
func SolverFlag(command *cobra.Command, options *scene.Options) {
	WordFlag(command, "solver", "soft or split (default: the scene's)", []string{"soft", "split"}, func(text string) error {
		mode, err := core.ParseSolverMode(text)
		options.Solver = &mode
		return err
	})
}

// AllowWorkers raises GOMAXPROCS, because a pool runs no more workers than that at once. Past the number of cores
// that would only add threads for the runtime to juggle.
func AllowWorkers(workers int) {
	if workers = min(workers, runtime.NumCPU()); workers > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers)
	}
}
