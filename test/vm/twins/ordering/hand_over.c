// SPDX-License-Identifier: MIT OR GPL-2.0
/* Data that is touched with no lock, because something done under the lock said whose it is. */
#include <linux/list.h>
#include <linux/refcount.h>

#include "../harness.h"
#include "valve.h"

struct client {
	int safe_initialised, racy_after_publication, safe_after_removal;
};

struct registry {
	spinlock_t lock;
	struct client *client;
};

static void visit_client(struct registry *s)
{
	locked(s) {
		if (s->client) {
			s->client->safe_initialised++;
			s->client->racy_after_publication++;
			s->client->safe_after_removal++;
		}
	}
}

static void publish_then_remove(struct registry *s)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return;
	client->safe_initialised = 1;
	locked(s)
		s->client = client;
	client->racy_after_publication = 1;
	msleep(2 * TWIN_PERIOD_MS);
	locked(s)
		s->client = NULL;
	consume(client->safe_after_removal);
	kfree(client);
}

struct message {
	struct list_head node;
	refcount_t users;
	int racy, safe;
};

struct mailbox {
	spinlock_t lock;
	struct list_head messages;
};

static int mailbox_setup(struct mailbox *s)
{
	INIT_LIST_HEAD(&s->messages);
	return 0;
}

static void put_message(struct message *message)
{
	if (refcount_dec_and_test(&message->users))
		kfree(message);
}

static void receive_messages(struct mailbox *s)
{
	struct message *message, *next;
	LIST_HEAD(received);

	locked(s)
		list_splice_init(&s->messages, &received);
	list_for_each_entry_safe(message, next, &received, node) {
		message->safe++;
		message->racy++;
		put_message(message);
	}
}

static void send_message(struct mailbox *s)
{
	struct message *message = kzalloc(sizeof(*message), GFP_KERNEL);

	if (!message)
		return;
	refcount_set(&message->users, 2);
	locked(s) {
		message->safe = 1;
		list_add_tail(&message->node, &s->messages);
	}
	locked(s)
		message->racy = 1;
	put_message(message);
}

/* The same buffer goes back and forth, so it is new only the first time. */
struct buffer {
	struct list_head node;
	int racy, safe;
};

struct buffer_pool {
	spinlock_t lock;
	struct list_head empty, filled;
	struct buffer *only_buffer;
};

static int pool_setup(struct buffer_pool *s)
{
	INIT_LIST_HEAD(&s->empty);
	INIT_LIST_HEAD(&s->filled);
	s->only_buffer = kzalloc(sizeof(*s->only_buffer), GFP_KERNEL);
	if (!s->only_buffer)
		return -ENOMEM;
	list_add(&s->only_buffer->node, &s->empty);
	return 0;
}

static struct buffer *take_buffer(struct buffer_pool *s, struct list_head *list)
{
	struct buffer *buffer;

	guard(spinlock_irqsave)(&s->lock);
	buffer = list_first_entry_or_null(list, struct buffer, node);
	if (buffer)
		list_del(&buffer->node);
	return buffer;
}

static void drain_buffer(struct buffer_pool *s)
{
	struct buffer *buffer = take_buffer(s, &s->filled);

	if (!buffer)
		return;
	locked(s) {
		buffer->safe++;
		buffer->racy++;
		list_add_tail(&buffer->node, &s->empty);
	}
}

static void fill_buffer(struct buffer_pool *s)
{
	struct buffer *buffer = take_buffer(s, &s->empty);

	if (!buffer)
		return;
	buffer->safe++;
	locked(s)
		list_add_tail(&buffer->node, &s->filled);
	buffer->racy++;
}

static void pool_teardown(struct buffer_pool *s)
{
	kfree(s->only_buffer);
}

struct paused {
	spinlock_t lock;
	bool is_paused;
	int racy_ignores_flag, racy_after_resuming, safe;
};

static void work_unless_paused(struct paused *s)
{
	guard(spinlock_irqsave)(&s->lock);
	s->racy_ignores_flag++;
	if (s->is_paused)
		return;
	s->racy_after_resuming++;
	s->safe++;
}

static void reconfigure_while_paused(struct paused *s)
{
	locked(s)
		s->is_paused = true;
	s->safe++;
	msleep(2 * TWIN_PERIOD_MS);
	s->racy_ignores_flag++;
	locked(s)
		s->is_paused = false;
	s->racy_after_resuming++;
}

struct piped {
	spinlock_t lock;
	struct valve valve;
	int racy_while_open, safe_while_closed;
};

static void pump_if_open(struct piped *s)
{
	guard(spinlock_irqsave)(&s->lock);
	if (!s->valve.is_open)
		return;
	consume(s->racy_while_open);
	consume(s->safe_while_closed);
}

static void service_pump(struct piped *s)
{
	locked(s)
		close_valve(&s->valve);
	s->safe_while_closed++;
	locked(s)
		open_valve(&s->valve);
	s->racy_while_open++;
}

const struct twin hand_over_twins[] = {
	RARE_TWIN(registry, NULL, visit_client, publish_then_remove, NULL),
	TWIN(mailbox, mailbox_setup, receive_messages, send_message, receive_messages),
	TWIN(buffer_pool, pool_setup, drain_buffer, fill_buffer, pool_teardown),
	RARE_TWIN(paused, NULL, work_unless_paused, reconfigure_while_paused, NULL),
	RARE_TWIN(piped, NULL, pump_if_open, service_pump, NULL),
	{}
};
