// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "lock_words.h"

/* The low bits of a mutex's or an rwsem's owner are flags, and so are those of an rwsem's count. */
#define OWNER_FLAGS 7UL
#define RWSEM_WRITER 1UL
#define RWSEM_FLAGS 0xffUL

/* The lock of an attempt that failed may have been freed since. */
#define peek(type, member, lock) ({						\
	typeof(((type *)0)->member) word;					\
										\
	if (copy_from_kernel_nofault(&word, &((type *)(lock))->member, sizeof(word)))	\
		memset(&word, 0, sizeof(word));					\
	word;									\
})

static bool is_mine(unsigned long owner)
{
	return (owner & ~OWNER_FLAGS) == (unsigned long)current;
}

bool lg_lock_seems_held(const struct lg_observed_lock *held)
{
	unsigned long word;

	switch (held->type) {
	case LG_SPINLOCK:
		return peek(arch_spinlock_t, locked, held->lock);
#ifdef CONFIG_PREEMPT_RT
	case LG_RT_RWLOCK:
	case LG_RWSEM:
		word = (u32)peek(struct rwbase_rt, readers, held->lock).counter;
		if (held->is_shared)
			return word && word != READER_BIAS && word != WRITER_BIAS;
		return is_mine((unsigned long)peek(struct rwbase_rt, rtmutex.owner, held->lock));
#else
	case LG_RWLOCK:
		word = peek(arch_rwlock_t, cnts, held->lock).counter;
		return held->is_shared ? word >> _QR_SHIFT : word & _QW_LOCKED;
	case LG_MUTEX:
		return is_mine(peek(struct mutex, owner, held->lock).counter);
	case LG_RWSEM:
		word = peek(struct rw_semaphore, count, held->lock).counter;
		if (held->is_shared)
			return word & ~RWSEM_FLAGS && !(word & RWSEM_WRITER);
		return word & RWSEM_WRITER &&
		       is_mine(peek(struct rw_semaphore, owner, held->lock).counter);
#endif
	default:
		return is_mine((unsigned long)peek(struct rt_mutex_base, owner, held->lock));
	}
}

bool lg_lock_is_busy(const struct lg_observed_lock *wanted)
{
	unsigned long word;

	switch (wanted->type) {
	case LG_SPINLOCK:
		return arch_spin_is_locked((arch_spinlock_t *)wanted->lock);
#ifdef CONFIG_PREEMPT_RT
	case LG_RT_RWLOCK:
	case LG_RWSEM:
		word = (u32)atomic_read(&((struct rwbase_rt *)wanted->lock)->readers);
		return wanted->is_shared ? !(word & READER_BIAS) : word != READER_BIAS;
#else
	case LG_RWLOCK:
		word = atomic_read(&((arch_rwlock_t *)wanted->lock)->cnts);
		return wanted->is_shared ? word & _QW_WMASK : word;
	case LG_MUTEX:
		return atomic_long_read(&((struct mutex *)wanted->lock)->owner);
	case LG_RWSEM:
		word = atomic_long_read(&((struct rw_semaphore *)wanted->lock)->count);
		return wanted->is_shared ? word & RWSEM_FLAGS : word;
#endif
	default:
		return READ_ONCE(((struct rt_mutex_base *)wanted->lock)->owner);
	}
}
