#!/bin/sh
# check.sh LOCKGAP-CC FILE.c
# Compiles the file against the headers in kernel/. Its IR: lines check the hooks, and its SITES:
# lines the site table, as sites.jq prints it. An access, lock or slot that no line expects fails.
# A TARGET: line names another architecture. With a FUZZ line, SITES: checks the inputs instead.
set -eu
wrapper=$1
source=$2
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

target=$(sed -n 's|^// TARGET: |--target=|p' "$source")
printer=sites.jq
if grep -q '^// FUZZ' "$source"; then
	export LOCKGAP_FUZZ=1
	printer=inputs.jq
fi
LOCKGAP_BUILD_ROOT=$here "$wrapper" ${target:+"$target"} -O2 -nostdinc -fno-pic -fno-strict-aliasing \
	-fno-discard-value-names -I"$here/kernel/include" \
	-include "$here/kernel/include/linux/kconfig.h" -S -emit-llvm "$source" -o "$scratch/unit.ll"
"clang-$(cat "${wrapper%/*}/llvm-version")" ${target:+"$target"} -fverify-intermediate-code \
	-c "$scratch/unit.ll" -o "$scratch/unit.o"
llvm-objcopy-19 --dump-section .comment.lockgap="$scratch/sites.json" "$scratch/unit.o"

jq -rf "$here/$printer" "$scratch/sites.json" |
	FileCheck-19 "$source" --check-prefix=SITES --match-full-lines \
		--implicit-check-not='{{^(read|write|lock|slot|ioctl|attribute|fault) }}'
if grep -q '^// IR' "$source"; then
	grep -v '^ *#dbg_' "$scratch/unit.ll" | FileCheck-19 "$source" --check-prefix=IR
fi
