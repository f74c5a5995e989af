#!/bin/sh
# choose_drivers.sh MODULES.DEP [SEED]
# Draws the six drivers of `scripts/bench fuzz`, each of another subsystem, from the modules that are
# known to run. Left out are those of tuning.txt, those that are not in the kernel's modules.dep, and
# libraries, most of whose code is for devices that the guest lacks.
set -eu
export LC_ALL=C

here=$(dirname "$0")
dependencies=$1 seed=${2:-1}

grep -v '^#' "$here/../../../workloads/modules.tsv" | while read -r name subsystem; do
	! grep -qx "$name" "$here/tuning.txt" || continue
	grep -q "/$name\.ko[^:]*:" "$dependencies" || continue
	! grep -q ":.*/$name\.ko" "$dependencies" || continue
	printf '%s\t%s\t%s\n' "$(echo "$seed $name" | sha256sum | cut -c-16)" "$name" "$subsystem"
done | sort | awk -F '\t' '!seen[$3]++ && ++count <= 6 { print $2 }'
