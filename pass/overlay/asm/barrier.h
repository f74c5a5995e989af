/* SPDX-License-Identifier: MIT */
/*
 * On x86 most barriers compile to nothing. This overlay adds a call to an empty
 * function to each, which the table of kernel knowledge lists like any other.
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

#undef __smp_store_release
#define __smp_store_release(pointer, value)                                    \
	do {                                                                   \
		__auto_type lockgap_to = (pointer);                            \
		typeof(((void)0, *lockgap_to)) lockgap_stored = (value);       \
		lockgap_note_release(lockgap_to);                              \
		barrier();                                                     \
		WRITE_ONCE(*lockgap_to, lockgap_stored);                       \
	} while (0)

#undef __smp_load_acquire
#define __smp_load_acquire(pointer)                                            \
	({                                                                     \
		__auto_type lockgap_from = (pointer);                          \
		__auto_type lockgap_loaded = READ_ONCE(*lockgap_from);         \
		barrier();                                                     \
		lockgap_note_acquire(lockgap_from);                            \
		lockgap_loaded;                                                \
	})

#endif
#endif
