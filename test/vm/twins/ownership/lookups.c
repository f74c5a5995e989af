// SPDX-License-Identifier: MIT OR GPL-2.0
/* Objects that belong to whoever finds them in a table, a tree or a bitmap. */
#include <linux/idr.h>
#include <linux/list_bl.h>
#include <linux/rbtree.h>

#include "../harness.h"

/* The lock that guards a lookup also covers what follows the insertion or precedes the removal. */
struct port {
	int racy, safe_once_inserted, safe_once_removed;
};

struct port_table {
	struct mutex lock;
	struct idr ports;
};

static struct port only_port;

static int port_table_setup(struct port_table *s)
{
	idr_init(&s->ports);
	return 0;
}

static void plug_and_unplug(struct port_table *s)
{
	scoped_guard(mutex, &s->lock) {
		idr_alloc(&s->ports, &only_port, 0, 1, GFP_KERNEL);
		if (!only_port.safe_once_inserted)
			only_port.safe_once_inserted = 1;
	}
	only_port.racy++;
	msleep(2 * TWIN_PERIOD_MS);
	scoped_guard(mutex, &s->lock)
		idr_remove(&s->ports, 0);
	only_port.safe_once_removed++;
}

static void look_up_port(struct port_table *s)
{
	struct port *port;

	scoped_guard(mutex, &s->lock) {
		port = idr_find(&s->ports, 0);
		if (!port)
			return;
		consume(port->racy);
		consume(port->safe_once_removed);
	}
	consume(port->safe_once_inserted);
}

static void port_table_teardown(struct port_table *s)
{
	idr_destroy(&s->ports);
}

struct leaf {
	struct rb_node node;
	int racy, safe;
};

struct tree {
	spinlock_t lock;
	struct rb_root root;
};

static struct leaf only_leaf;

static void replant(struct tree *s)
{
	only_leaf.safe++;
	locked(s) {
		rb_link_node(&only_leaf.node, NULL, &s->root.rb_node);
		rb_insert_color(&only_leaf.node, &s->root);
	}
	only_leaf.racy++;
	msleep(2 * TWIN_PERIOD_MS);
	locked(s)
		rb_erase(&only_leaf.node, &s->root);
}

static void search_tree(struct tree *s)
{
	struct rb_node **link = &s->root.rb_node;

	locked(s) {
		while (*link) {
			struct leaf *leaf = rb_entry(*link, struct leaf, node);

			consume(leaf->racy);
			link = leaf->safe & 1 ? &leaf->node.rb_left : &leaf->node.rb_right;
		}
	}
}

struct chained {
	struct hlist_bl_node node;
	int racy, safe;
};

struct bucket {
	spinlock_t lock;
	struct hlist_bl_head head;
};

static struct chained only_chained;

static void chain_for_a_while(struct bucket *s)
{
	hlist_bl_lock(&s->head);
	hlist_bl_add_head(&only_chained.node, &s->head);
	hlist_bl_unlock(&s->head);
	only_chained.racy++;
	msleep(2 * TWIN_PERIOD_MS);
	hlist_bl_lock(&s->head);
	hlist_bl_del(&only_chained.node);
	hlist_bl_unlock(&s->head);
	only_chained.safe++;
}

static void search_bucket(struct bucket *s)
{
	struct hlist_bl_node *node;
	struct chained *chained;

	hlist_bl_lock(&s->head);
	hlist_bl_for_each_entry(chained, node, &s->head, node) {
		consume(chained->racy);
		consume(chained->safe);
	}
	hlist_bl_unlock(&s->head);
}

/* Two bitmaps of tags under one lock. The second is changed atomically all the same. */
struct tag_map {
	spinlock_t lock;
	unsigned long plain, atomic;
	int racy_after_plain, safe_with_plain;
	int racy_after_atomic, safe_with_atomic;
};

static bool take_plain_tag(struct tag_map *s)
{
	guard(spinlock_irqsave)(&s->lock);

	if (find_first_zero_bit(&s->plain, 1))
		return false;
	__set_bit(0, &s->plain);
	return true;
}

static bool take_atomic_tag(struct tag_map *s)
{
	guard(spinlock_irqsave)(&s->lock);

	if (find_first_zero_bit(&s->atomic, 1))
		return false;
	set_bit(0, &s->atomic);
	return true;
}

static void use_plain_tag(struct tag_map *s)
{
	if (!take_plain_tag(s))
		return;
	locked(s) {
		s->racy_after_plain++;
		s->safe_with_plain++;
		__clear_bit(0, &s->plain);
	}
}

static void outstay_plain_tag(struct tag_map *s)
{
	if (!take_plain_tag(s))
		return;
	s->safe_with_plain++;
	locked(s)
		__clear_bit(0, &s->plain);
	s->racy_after_plain++;
}

static void use_atomic_tag(struct tag_map *s)
{
	if (!take_atomic_tag(s))
		return;
	locked(s) {
		s->racy_after_atomic++;
		s->safe_with_atomic++;
		clear_bit(0, &s->atomic);
	}
}

static void outstay_atomic_tag(struct tag_map *s)
{
	if (!take_atomic_tag(s))
		return;
	s->safe_with_atomic++;
	locked(s)
		clear_bit(0, &s->atomic);
	s->racy_after_atomic++;
}

const struct twin lookups_twins[] = {
	TWIN(port_table, port_table_setup, plug_and_unplug, look_up_port, port_table_teardown),
	TWIN(tree, NULL, replant, search_tree, NULL),
	TWIN(bucket, NULL, chain_for_a_while, search_bucket, NULL),
	TWIN(tag_map, NULL, use_plain_tag, outstay_plain_tag, NULL),
	TWIN(tag_map, NULL, use_atomic_tag, outstay_atomic_tag, NULL),
	{}
};
