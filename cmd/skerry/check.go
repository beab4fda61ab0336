package main

import (
	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/scene"
)

func newCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE...",
		Short:   "Check scene files and snapshots without running them",
		Long:    "Read each snapshot, or scene file with its model files, and build its world. Stop at the first fault, and say where it is.",
		Example: "  skerry check level.json\n  skerry check levels/*.json level.snapshot",
		Args:    cobra.MinimumNArgs(1),
		RunE:    action(check),
	}
}

func check(out *output, files []string) error {
	for _, file := range files {
		instance, err := buildFile(file, scene.Options{Workers: 1})
		if err != nil {
			return err
		}
		warnOfDrift(out, file, instance)
		stats := instance.World.Stats()
		instance.World.Close()
		out.printf("%s: ok, %d bodies and %d joints\n", file, stats.Bodies, stats.Joints)
	}
	return nil
}

func buildFile(path string, options scene.Options) (*scene.Instance, error) {
	if isSnapshot(path) {
		return readSnapshot(path, options)
	}
	loaded, err := scene.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return loaded.Build(options)
}
