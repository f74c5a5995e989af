/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What the memory of each type of lock says about who holds it. */
#ifndef LOCKGAP_LOCK_WORDS_H
#define LOCKGAP_LOCK_WORDS_H

#include <linux/types.h>

/* The spinning ones come first. */
enum lg_lock_type { LG_SPINLOCK, LG_RWLOCK, LG_MUTEX, LG_RT_MUTEX, LG_RT_RWLOCK, LG_RWSEM };

struct lg_observed_lock {
	unsigned long lock;
	unsigned long caller;
	u8 type;
	bool is_shared;
};

/* Exact for a lock that records its owner. Any other may be held by somebody else. */
bool lg_lock_seems_held(const struct lg_observed_lock *held);
/* Whether an attempt to take it now would fail. The caller is about to touch it anyway. */
bool lg_lock_is_busy(const struct lg_observed_lock *wanted);

#endif
