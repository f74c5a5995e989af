/* SPDX-License-Identifier: MIT */
/*
 * On x86 most barriers compile to nothing. This overlay adds a call to an empty
 * function to each, which the table of kernel knowledge lists like any other.
 * It only wraps: the barriers themselves stay those of the architecture.
 */
#ifndef LOCKGAP_ASM_BARRIER_H
#define LOCKGAP_ASM_BARRIER_H

#include_next <asm/barrier.h>

#if !defined(__ASSEMBLY__) && !defined(__GENKSYMS__)

static __always_inline void lockgap_note_wmb(void) {}
static __always_inline void lockgap_note_rmb(void) {}
static __always_inline void lockgap_note_mb(void) {}
static __always_inline void lockgap_note_release(const volatile void *location) {}
static __always_inline void lockgap_note_acquire(const volatile void *location) {}

#undef kcsan_wmb
#undef kcsan_rmb
#undef kcsan_mb
#define kcsan_wmb() lockgap_note_wmb()
#define kcsan_rmb() lockgap_note_rmb()
#define kcsan_mb() lockgap_note_mb()

#define lockgap_store_release(pointer, value)                                  \
	do {                                                                   \
		__auto_type lockgap_to = (pointer);                            \
		typeof(((void)0, *lockgap_to)) lockgap_stored = (value);       \
		lockgap_note_release(lockgap_to);                              \
		__smp_store_release(lockgap_to, lockgap_stored);               \
	} while (0)

#define lockgap_load_acquire(pointer)                                          \
	({                                                                     \
		__auto_type lockgap_from = (pointer);                          \
		__auto_type lockgap_loaded = __smp_load_acquire(lockgap_from); \
		lockgap_note_acquire(lockgap_from);                            \
		lockgap_loaded;                                                \
	})

#undef smp_store_release
#undef smp_load_acquire
#undef virt_store_release
#undef virt_load_acquire
#define smp_store_release(pointer, value) lockgap_store_release(pointer, value)
#define smp_load_acquire(pointer) lockgap_load_acquire(pointer)
#define virt_store_release(pointer, value) lockgap_store_release(pointer, value)
#define virt_load_acquire(pointer) lockgap_load_acquire(pointer)

#endif
#endif
