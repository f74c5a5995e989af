// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>

#include "flag_keys.h"
#include "nodes.h"

u8 __lockgap_published[LOCKGAP_PUBLISHED_NAMES];
EXPORT_SYMBOL(__lockgap_published);

/* False if it was to be released anyway. */
static __always_inline bool release_at_unlock(struct lg_context *context,
					      struct lg_section *section, unsigned long key)
{
	unsigned int count = section->node_count, i = count;

	while (unlikely(i--)) {
		if (section->nodes[i] == key)
			return false;
	}
	if (unlikely(count >= LG_NODES_PER_LOCK - 1)) {
		note_overflow(section->lock);
		key = any_flag(section->lock);
		count = LG_NODES_PER_LOCK - 1;
	}
	section->nodes[count] = key;
	section->node_count = count + 1;
	context->has_nodes = true;
	return true;
}

static __always_inline void acquire_node(struct lg_context *context,
					 const struct lg_section *section, unsigned long node,
					 bool writes)
{
	if (READ_ONCE(*overflow_of(section->lock)))
		lg_acquire_key(context, any_flag(section->lock));
	acquire_flag(context, section->lock, node, writes);
}

void lg_touch_node(struct lg_context *context, unsigned long node, bool writes)
{
	struct lg_section *section;

	if (unlikely(context == &lg_nowhere))
		return;
	for_each_section(section, context) {
		if (release_at_unlock(context, section, key_of(section->lock, node, writes)))
			acquire_node(context, section, node, writes);
	}
}

/* A pointer to an object is not the list node at its start. */
static __always_inline unsigned long node_of(unsigned long pointer)
{
	return pointer + 1;
}

static __always_inline void publish(struct lg_context *context, struct lg_section *section,
				    unsigned long pointer)
{
	release_at_unlock(context, section, key_of(section->lock, node_of(pointer), true));
}

static noinline void pass_pointer(struct lg_context *context, unsigned long pointer, bool publishes)
{
	struct lg_section *section;

	if (unlikely(context == &lg_nowhere))
		return;
	for_each_section(section, context) {
		if (publishes)
			publish(context, section, pointer);
		else
			acquire_node(context, section, node_of(pointer), false);
	}
}

void __lockgap_publish(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (key && likely(hot->own_locks == 1))
		publish(context, context->sections, key);
	else if (key)
		pass_pointer(context, key, true);
}
EXPORT_SYMBOL(__lockgap_publish);

void __lockgap_fetch(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (key && likely(hot->own_locks == 1 && !READ_ONCE(*overflow_of(context->sections->lock))))
		acquire_flag(context, context->sections->lock, node_of(key), false);
	else if (key)
		pass_pointer(context, key, false);
}
EXPORT_SYMBOL(__lockgap_fetch);
