#!/usr/bin/env bash
# Writes default.pgo, the CPU profile that guides the compiler when it builds this command. Run it on an idle machine.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

go build -C "$here" -pgo=off -trimpath -o "$work/skerry"
for scene in many_pyramids large_pyramid mixed_pile ragdolls joint_grid swarm tumbler rough_compounds; do
	"$work/skerry" profile "$scene" --steps 600 --workers 1 --trace=false --out "$work/$scene" >/dev/null
done
# Naming the program keeps its temporary path out of the profile.
(cd "$work" && go tool pprof -proto -output "$here/default.pgo" skerry ./*/cpu.pprof)
