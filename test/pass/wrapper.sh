#!/bin/sh
# wrapper.sh LOCKGAP-CC: checks the arguments that lockgap-cc hands to the compiler.
set -eu
wrapper=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
kconfig='/a kernel/include/linux/kconfig.h'

cat >"$scratch/clang" <<'END'
#!/bin/sh
printf '%s\n' "$@" "root=${LOCKGAP_KERNEL_ROOT:-}"
END
chmod +x "$scratch/clang"
export LOCKGAP_CLANG="$scratch/clang"

expect() {
	prefix=$1
	shift
	status=0
	"$wrapper" "$@" >"$scratch/output" 2>&1 || status=$?
	echo "status=$status" >>"$scratch/output"
	FileCheck-19 "$0" --check-prefix="$prefix" --match-full-lines <"$scratch/output"
}

# DRIVER: -I{{.*}}/include
# DRIVER-NEXT: -include
# DRIVER-NEXT: /a kernel/include/linux/kconfig.h
# DRIVER-NEXT: -include
# DRIVER-NEXT: {{.*}}/clang-config.h
# DRIVER-NEXT: -mstack-alignment=8
# DRIVER-NEXT: -mretpoline-external-thunk
# DRIVER-NEXT: -Wimplicit-fallthrough
# DRIVER-NEXT: -falign-functions=8
# DRIVER-NEXT: -DNAME="a *"
# DRIVER-NEXT: my driver.c
# DRIVER: -w
# DRIVER: -g
# DRIVER: -fpass-plugin={{.*}}/lockgap-pass.so
# DRIVER: root=/a kernel
expect DRIVER -include "$kconfig" -mpreferred-stack-boundary=3 -mrecord-mcount -fconserve-stack \
	-mindirect-branch=thunk-extern -mindirect-branch-register -Wimplicit-fallthrough=5 \
	-fmin-function-alignment=8 -flto=thin -fplugin=stackleak_plugin.so --param=x=1 '-DNAME="a *"' 'my driver.c'

# SANITIZER: -fsanitize=thread
# SANITIZER-NEXT: -mllvm
# SANITIZER-NEXT: -tsan-distinguish-volatile=1
# SANITIZER-NEXT: driver.c
expect SANITIZER -fsanitize=thread --param tsan-distinguish-volatile=1 --param inline-unit-growth=5 \
	driver.c

# PLAIN-NOT: -fpass-plugin{{.*}}
# PLAIN: status=0
expect PLAIN -include "$kconfig" driver.mod.c
expect PLAIN -include "$kconfig" entry.S
(export LOCKGAP_PLAIN=1 && expect PLAIN -include "$kconfig" driver.c)

# QUESTION: --version
# QUESTION-NEXT: -Wno-unknown-warning-option
# QUESTION-NEXT: root=
expect QUESTION --version

# RANDSTRUCT: lockgap-cc: this kernel randomises {{.*}} CONFIG_RANDSTRUCT_NONE=y.
# RANDSTRUCT-NEXT: status=2
expect RANDSTRUCT -include "$kconfig" -fplugin=gcc-plugins/randomize_layout_plugin.so driver.c
