package main

import (
	"cmp"
	"runtime"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/cmd/internal/cli"
	"github.com/skerry-physics/skerry/core"
)

// version is set for a release, with -ldflags "-X main.version=...". Otherwise Go's build information has it.
var version string

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, CPU and kernel",
		Example: "  skerry version",
		Args:    cobra.NoArgs,
		RunE:    action(printVersion),
	}
}

func printVersion(out *output, _ []string) error {
	world, err := core.NewWorld(core.WorldDef{Workers: 1})
	if err != nil {
		return err
	}
	defer world.Close()
	out.printf("skerry %s (%s %s/%s)\n", versionName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	out.printf("cpu: %s, %d threads\nkernel: %v\n", cpuName(), runtime.GOMAXPROCS(0), world.Kernel())
	return nil
}

func versionName() string { return cli.Version(version) }

func cpuName() string { return cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH) }
