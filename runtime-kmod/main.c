// SPDX-License-Identifier: MIT OR GPL-2.0
/* Loading and unloading. Instrumented drivers use its symbols, so it outlives them all. */
#include <linux/module.h>

#include "common/arena.h"
#include "common/records.h"
#include "common/ticker.h"
#include "debugfs.h"
#include "hooks/allocators.h"
#include "hooks/context.h"
#include "hooks/feedback.h"
#include "hooks/locks.h"
#include "hooks/memory.h"
#include "hooks/observe.h"
#include "hooks/observed.h"
#include "hooks/pace.h"
#include "hooks/sampling.h"
#include "hooks/sync.h"
#include "hooks/trials.h"
#include "hooks/watch.h"
#include "log/writer.h"
#include "modules.h"

static int __init reserve_memory(void)
{
	return lg_arena_init() ?: lg_records_init() ?: lg_sites_init() ?: lg_sampling_init() ?:
	       lg_sync_init() ?: lg_contexts_init() ?: lg_locks_init() ?: lg_memory_init() ?:
	       lg_trials_init() ?: lg_observed_init() ?: lg_pace_init(lg_site_capacity()) ?:
	       lg_writer_init() ?: lg_sync_fill_arena();
}

static unsigned int on_tick(void)
{
	unsigned int ticks = lg_sampling_tick();

	lg_sync_tick();
	lg_writer_tick();
	return lg_watch_tick() ? 1 : ticks;
}

static int __init lockgap_init(void)
{
	int error = reserve_memory() ?: lg_writer_start();

	if (error)
		goto free_memory;
	error = lg_allocators_start();
	if (error)
		goto stop_writer;
	lg_ticker_start(on_tick);
	lg_observe_start();
	error = lg_modules_start();
	if (error)
		goto stop_watching;
	lg_debugfs_start();
	return 0;

stop_watching:
	lg_observe_stop();
	lg_ticker_stop();
	lg_allocators_stop();
stop_writer:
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
	lg_ticker_stop();
	lg_allocators_stop();
	lg_writer_stop();
	lg_feedback_exit();
	lg_arena_exit();
}

module_init(lockgap_init);
module_exit(lockgap_exit);

MODULE_DESCRIPTION("Records how instrumented drivers lock and share memory");
MODULE_LICENSE("Dual MIT/GPL");
