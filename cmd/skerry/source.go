package main

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/scene"
)

const (
	fileSteps = 300 // the default for a scene file
	ownSteps  = -1  // stands for a scene's default
)

// completeScene offers the built-in names, and files.
var completeScene = cobra.FixedCompletions(bench.Names(), cobra.ShellCompDirectiveDefault)

// A source is the flags that say what to make of a SCENE argument.
type source struct {
	scale float64
	steps int
}

func (s *source) addFlags(command *cobra.Command, leastSteps int) {
	scaleFlag(command, &s.scale)
	s.steps = ownSteps
	countFlag(command, &s.steps, "steps", leastSteps, maxCount, fmt.Sprintf("steps to take (default: a built-in scene's own, or %d)", fileSteps))
	command.ValidArgsFunction = completeScene
}

// load returns the built-in scene of that name, or else the one in that file.
func (s *source) load(name string) (c bench.Case, err error) {
	if slices.Contains(bench.Names(), name) {
		c, err = bench.New(name, s.scale)
	} else {
		c, err = s.loadFile(name)
	}
	if s.steps != ownSteps {
		c.Steps = s.steps
	}
	return c, err
}

func (s *source) loadFile(path string) (bench.Case, error) {
	if s.scale != 1 {
		return bench.Case{}, usageError{fmt.Errorf("--scale is for built-in scenes, and %q is not one", path)}
	}
	loaded, err := scene.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, scene.ErrInvalid) {
		err = fmt.Errorf(`%s: no such file or built-in scene; "skerry scene" lists those`, path)
	}
	return bench.Case{Name: path, Scene: loaded, Steps: fileSteps, WarmUp: bench.DefaultWarmUp}, err
}

// open builds the world of a scene, and keeps nothing else: the returned case has no Scene.
func (s *source) open(name string, options scene.Options) (*scene.Instance, bench.Case, error) {
	allowWorkers(options.Workers)
	c, err := s.load(name)
	if err != nil {
		return nil, c, err
	}
	debug.FreeOSMemory() // the file's text
	instance, err := c.Scene.Build(options)
	c.Scene = nil
	debug.FreeOSMemory()
	return instance, c, err
}
