// SPDX-License-Identifier: MIT OR GPL-2.0
#include "counters.h"

DEFINE_PER_CPU(unsigned long[LG_COUNTERS], lg_counts);

/* The analyzer knows a loss by the prefix "dropped_". */
static const char * const names[LG_COUNTERS] = {
	[LG_ACCESSES] = "accesses",
	[LG_ACCESSES_CHECKED] = "accesses_checked",
	[LG_CALLBACKS_RUN] = "entries",
	[LG_CLASSES] = "distinct_accesses",
	[LG_PATHS] = "call_paths",
	[LG_PATH_PAIRS] = "call_path_pairs",
	[LG_CANDIDATES] = "meetings",
	[LG_STALLS] = "stalls",
	[LG_STALLED_US] = "stalled_us",
	[LG_SHADOW_BUSY] = "shadow_busy",
	[LG_PROMISES_CHECKED] = "promises_checked",
	[LG_EVICTED_CLOCKS] = "evicted_clocks",
	[LG_REUSED_SLOTS] = "reused_slots",
	[LG_EVICTED_HISTORIES] = "evicted_histories",
	[LG_EVICTED_ACCESSES] = "evicted_accesses",
	[LG_EVICTED_PAGES] = "evicted_pages",
	[LG_UNCOUNTED_LOCK_LIVES] = "uncounted_lock_lives",
	[LG_UNFOLLOWED_SECTIONS] = "unfollowed_sections",
	[LG_EVICTED_LOCKSETS] = "evicted_locksets",
	[LG_EVICTED_TOKENS] = "evicted_tokens",
	[LG_IGNORED_MODELS] = "ignored_models",
	[LG_UNOBSERVED_LOCKS] = "unobserved_locks",
	[LG_UNTRIED_CANDIDATES] = "untried_candidates",
	[LG_DROPPED_QUEUE_FULL] = "dropped_queue_full",
	[LG_DROPPED_TABLE_FULL] = "dropped_table_full",
	[LG_DROPPED_PATH_TOO_DEEP] = "dropped_path_too_deep",
	[LG_DROPPED_TOO_MANY_LOCKS] = "dropped_too_many_locks",
	[LG_DROPPED_TOO_MANY_TASKS] = "dropped_too_many_tasks",
	[LG_DROPPED_WRITE_FAILED] = "dropped_write_failed",
};

const char *lg_counter_name(enum lg_counter counter)
{
	return names[counter];
}
