/* SPDX-License-Identifier: MIT */
/*
 * Included after compiler_types.h. Only sparse sees __must_hold(), and it does not
 * compile the argument, so that has to stay text.
 */
#undef __must_hold
#define __must_hold(lock) __attribute__((annotate("lockgap.must_hold:" #lock)))
