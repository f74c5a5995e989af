#!/bin/sh
# Instrumented for arm64, a driver keeps the instructions that order its accesses.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

mkdir ring
echo 'obj-m := ring.o' >ring/Kbuild
cat >ring/ring.c <<'END'
#include <linux/module.h>
struct ring { int data, ready; };
void publish(struct ring *r) { r->data = 1; smp_store_release(&r->ready, 1); }
int consume(struct ring *r) { return smp_load_acquire(&r->ready) ? r->data : 0; }
void fence(struct ring *r) { r->data = 1; smp_wmb(); WRITE_ONCE(r->ready, 1); }
MODULE_LICENSE("GPL");
END
expect 0 build ./ring --kernel 6.12 --arch arm64 -o built

# has FUNCTION INSTRUCTION HOOK
has() {
	llvm-objdump-19 -r --disassemble-symbols="$1" built/ring.ko >code
	contains code "$2"
	contains code "$3"
}
has publish stlr __lockgap_release
has consume ldar __lockgap_acquire
has fence ishst __lockgap_release_fence
