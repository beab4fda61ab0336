package main

import (
	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/scene"
)

func newCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE...",
		Short:   "Check scene files without running them",
		Long:    "Read each scene file and its model files, and build its world. Stop at the first fault, and say where it is.",
		Example: "  skerry check level.json\n  skerry check levels/*.json",
		Args:    cobra.MinimumNArgs(1),
		RunE:    action(check),
	}
}

func check(out *output, files []string) error {
	for _, file := range files {
		loaded, err := scene.ReadFile(file)
		if err != nil {
			return err
		}
		instance, err := loaded.Build(scene.Options{Workers: 1})
		if err != nil {
			return err
		}
		instance.World.Close()
		out.printf("%s: ok, %d bodies and %d joints\n", file, loaded.NumBodies(), loaded.NumJoints())
	}
	return nil
}
