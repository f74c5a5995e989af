// SPDX-License-Identifier: MIT OR GPL-2.0
/* Accesses that the source does not spell as a member: mem*() calls and list helpers. */
#include <linux/list.h>
#include <linux/string.h>

#include "../harness.h"

struct cleared_block {
	long before[20];
	int racy;
	long after[20];
};

struct copied_block {
	long before[20];
	int racy;
	long after[20];
};

struct guarded_block {
	long before[20];
	int safe;
	long after[20];
};

struct blocks {
	spinlock_t lock;
	struct cleared_block cleared;
	int safe_beside_memset;
	struct copied_block copied, snapshot;
	struct guarded_block guarded, guarded_snapshot;
};

static void update_members(struct blocks *s)
{
	locked(s) {
		s->cleared.racy++;
		s->safe_beside_memset++;
		s->copied.racy++;
		s->guarded.safe++;
	}
}

static void clear_and_copy(struct blocks *s)
{
	memset(&s->cleared, 0, sizeof(s->cleared));
	memcpy(&s->snapshot, &s->copied, sizeof(s->snapshot));
	locked(s) {
		memcpy(&s->guarded_snapshot, &s->guarded, sizeof(s->guarded));
		memset(&s->guarded, 0, sizeof(s->guarded));
	}
}

/* Only one thread changes the lists and the other follows no link, so nothing is corrupted. */
struct lists {
	spinlock_t lock;
	struct list_head racy_head, safe_head;
	struct list_head loose_node, guarded_node;
};

static int lists_setup(struct lists *s)
{
	INIT_LIST_HEAD(&s->racy_head);
	INIT_LIST_HEAD(&s->safe_head);
	return 0;
}

static void inspect_lists(struct lists *s)
{
	locked(s) {
		consume(list_last_entry(&s->racy_head, struct lists, loose_node));
		consume(list_is_singular(&s->safe_head));
	}
}

static void add_and_delete(struct lists *s)
{
	list_add(&s->loose_node, &s->racy_head);
	locked(s)
		list_add(&s->guarded_node, &s->safe_head);
	msleep(20);
	locked(s) {
		list_del(&s->loose_node);
		list_del(&s->guarded_node);
	}
}

const struct twin wide_access_twins[] = {
	RARE_TWIN(blocks, NULL, update_members, clear_and_copy, NULL),
	TWIN(lists, lists_setup, inspect_lists, add_and_delete, NULL),
	{}
};
