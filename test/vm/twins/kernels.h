/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The twins call the newest kernel's functions. On an older one, these stand for them. */
#ifndef TWINS_KERNELS_H
#define TWINS_KERNELS_H

#include <linux/version.h>

#define SINCE(version, patch_level) (LINUX_VERSION_CODE >= KERNEL_VERSION(version, patch_level, 0))

#if !SINCE(6, 2)
#define timer_delete del_timer
#define timer_delete_sync del_timer_sync
#endif

#if !SINCE(6, 13)
#define hrtimer_setup(timer, callback, clock, mode) do {	\
	hrtimer_init(timer, clock, mode);			\
	(timer)->function = (callback);				\
} while (0)
#endif

#if !SINCE(6, 14)
#define blk_mq_freeze_queue_nomemsave blk_mq_freeze_queue
#define blk_mq_unfreeze_queue_nomemrestore blk_mq_unfreeze_queue
#endif

#if !SINCE(6, 15)
#define netdev_lock(dev) rtnl_lock()
#define netdev_unlock(dev) rtnl_unlock()
#endif

#if SINCE(7, 2)
#define drm_update drm_atomic_commit
#else
#define drm_update drm_atomic_state
#define drm_atomic_commit_alloc drm_atomic_state_alloc
#define drm_atomic_commit_put drm_atomic_state_put
#endif

#endif
