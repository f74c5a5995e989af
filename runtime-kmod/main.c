// SPDX-License-Identifier: MIT OR GPL-2.0
/* Loading and unloading. Instrumented drivers use its symbols, so it outlives them all. */
#include <linux/module.h>
#include <linux/version.h>

#include "common/arena.h"
#include "common/records.h"
#include "debugfs.h"
#include "hooks/context.h"
#include "hooks/frees.h"
#include "hooks/locks.h"
#include "hooks/memory.h"
#include "hooks/observe.h"
#include "hooks/observed.h"
#include "hooks/pace.h"
#include "hooks/sampling.h"
#include "hooks/sync.h"
#include "hooks/trials.h"
#include "log/writer.h"
#include "modules.h"

/* For builds that lockgap does not start, such as those of DKMS. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "lockgap needs Linux 6.1 or later"
#elif defined(CONFIG_PREEMPT_RT)
#error "lockgap does not see the sleeping spinlocks of CONFIG_PREEMPT_RT"
#elif !defined(CONFIG_SMP)
#error "lockgap sees no spinlocks without CONFIG_SMP"
#endif

static int __init reserve_memory(void)
{
	return lg_arena_init() ?: lg_records_init() ?: lg_sampling_init() ?: lg_sync_init() ?:
	       lg_contexts_init() ?: lg_locks_init() ?: lg_memory_init() ?: lg_trials_init() ?:
	       lg_observed_init() ?: lg_pace_init(lg_site_capacity());
}

static int __init lockgap_init(void)
{
	int error = reserve_memory() ?: lg_writer_start();

	if (error)
		goto free_memory;
	error = lg_frees_start();
	if (error)
		goto stop_recorder;
	lg_observe_start();
	error = lg_modules_start();
	if (error)
		goto stop_frees;
	lg_debugfs_start();
	return 0;

stop_frees:
	lg_observe_stop();
	lg_frees_stop();
stop_recorder:
	lg_writer_stop();
free_memory:
	lg_arena_exit();
	return error;
}

static void __exit lockgap_exit(void)
{
	lg_debugfs_stop();
	lg_modules_stop();
	lg_observe_stop();
	lg_frees_stop();
	lg_writer_stop();
	lg_arena_exit();
}

module_init(lockgap_init);
module_exit(lockgap_exit);

MODULE_DESCRIPTION("Records how instrumented drivers lock and share memory");
MODULE_LICENSE("Dual MIT/GPL");
