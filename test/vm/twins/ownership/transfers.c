// SPDX-License-Identifier: MIT OR GPL-2.0
/* The general ways in which an object changes hands. None of these objects is new memory. */
#include <linux/mempool.h>
#include <linux/refcount.h>
#include <linux/scatterlist.h>

#include "../harness.h"

struct picture {
	int racy, safe;
};

static struct picture pictures[256];

struct gallery {
	spinlock_t lock;
	struct picture *shown;
	unsigned int painted;
};

static void paint_and_show(struct gallery *s)
{
	struct picture *picture;

	if (s->painted == ARRAY_SIZE(pictures))
		return;
	picture = &pictures[s->painted++];
	picture->safe = s->painted;
	locked(s)
		s->shown = picture;
	picture->racy = s->painted;
}

static void look_at_shown(struct gallery *s)
{
	locked(s) {
		if (s->shown) {
			consume(s->shown->safe);
			consume(s->shown->racy);
		}
	}
}

/* Each round has two users. Whichever is the last to let go tidies up. */
struct last_reference {
	spinlock_t lock;
	refcount_t users;
	struct work_struct work;
	int racy, safe;
};

static void use_and_put(struct last_reference *s)
{
	locked(s)
		s->safe++;
	if (refcount_dec_and_test(&s->users))
		s->safe = 0;
}

static void other_user(struct work_struct *work)
{
	struct last_reference *s = container_of(work, struct last_reference, work);

	locked(s)
		s->racy++;
	use_and_put(s);
}

static int reference_setup(struct last_reference *s)
{
	INIT_WORK(&s->work, other_user);
	return 0;
}

static void share_for_a_round(struct last_reference *s)
{
	refcount_set(&s->users, 2);
	queue_work(system_unbound_wq, &s->work);
	msleep(10);
	s->racy++;
	use_and_put(s);
	flush_work(&s->work);
}

struct drained {
	spinlock_t lock;
	atomic_t in_flight;
	unsigned int pending;
	struct work_struct work;
	int racy, safe_after_atomic, safe_after_count;
};

static void finish_request(struct work_struct *work)
{
	struct drained *s = container_of(work, struct drained, work);

	locked(s) {
		s->safe_after_count++;
		s->pending--;
	}
	locked(s)
		s->safe_after_atomic++;
	atomic_dec(&s->in_flight);
	locked(s)
		s->racy++;
}

static int drained_setup(struct drained *s)
{
	INIT_WORK(&s->work, finish_request);
	return 0;
}

static bool has_pending(struct drained *s)
{
	guard(spinlock_irqsave)(&s->lock);
	return s->pending != 0;
}

static void submit_and_drain(struct drained *s)
{
	locked(s)
		s->pending++;
	atomic_inc(&s->in_flight);
	queue_work(system_unbound_wq, &s->work);
	while (has_pending(s))
		msleep(20);
	s->safe_after_count++;
	while (atomic_read(&s->in_flight))
		msleep(20);
	s->safe_after_atomic++;
	s->racy++;
}

static void drained_teardown(struct drained *s)
{
	cancel_work_sync(&s->work);
}

/* The first user sets it up for all who come before the last has left. */
struct first_user {
	spinlock_t lock;
	int users;
	int racy, safe;
};

static void come_use_and_leave(struct first_user *s)
{
	locked(s) {
		if (s->users < 1)
			s->safe++;
		s->users++;
		s->racy++;
	}
	consume(s->safe);
	consume(s->racy);
	msleep(150);
	locked(s)
		s->users--;
}

static void come_seldom(struct first_user *s)
{
	come_use_and_leave(s);
	msleep(330);
}

/* A pool of one element, which it never has to give back to the allocator. */
struct element {
	int racy, safe;
};

struct pooled {
	spinlock_t lock;
	mempool_t pool;
	struct element element;
	bool is_given_out;
};

static void *give_element(gfp_t flags, void *data)
{
	struct pooled *s = data;

	return xchg(&s->is_given_out, true) ? NULL : &s->element;
}

static void keep_element(void *element, void *data)
{
}

static int pooled_setup(struct pooled *s)
{
	return mempool_init(&s->pool, 1, give_element, keep_element, s);
}

static void borrow_locked(struct pooled *s)
{
	struct element *element = mempool_alloc(&s->pool, GFP_NOWAIT);

	if (!element)
		return;
	locked(s) {
		element->racy++;
		element->safe++;
	}
	mempool_free(element, &s->pool);
}

static void borrow_and_linger(struct pooled *s)
{
	struct element *element = mempool_alloc(&s->pool, GFP_NOWAIT);

	if (!element)
		return;
	element->safe++;
	mempool_free(element, &s->pool);
	element->racy++;
}

static void pooled_teardown(struct pooled *s)
{
	mempool_exit(&s->pool);
}

/* One page comes with every request, as from a process that reuses its buffer. */
struct lent_page {
	int safe;
};

struct lender {
	spinlock_t lock;
	struct scatterlist data;
	atomic_t is_lent;
	int racy;
};

static int lender_setup(struct lender *s)
{
	void *page = (void *)get_zeroed_page(GFP_KERNEL);

	if (!page)
		return -ENOMEM;
	sg_init_one(&s->data, page, sizeof(struct lent_page));
	return 0;
}

static unseen bool set_lent(struct lender *s, bool is_lent)
{
	return atomic_xchg(&s->is_lent, is_lent) != is_lent;
}

static void fill_locked(struct lender *s)
{
	struct lent_page *page;

	if (!set_lent(s, true))
		return;
	page = sg_virt(&s->data);
	locked(s) {
		page->safe++;
		s->racy++;
	}
	set_lent(s, false);
}

static void fill_and_linger(struct lender *s)
{
	struct lent_page *page;

	if (!set_lent(s, true))
		return;
	page = sg_virt(&s->data);
	page->safe++;
	set_lent(s, false);
	s->racy++;
}

static void lender_teardown(struct lender *s)
{
	__free_page(sg_page(&s->data));
}

/* The entries from tail to head are the consumer's, until it moves the tail past them. */
struct slot {
	int racy, safe;
};

struct indexed_ring {
	spinlock_t lock;
	unsigned int head, tail;
	struct slot slots[2];
};

static void fill_slot(struct indexed_ring *s)
{
	guard(spinlock_irqsave)(&s->lock);
	if ((s->head + 1) % ARRAY_SIZE(s->slots) == s->tail)
		return;
	s->slots[s->head].safe++;
	s->slots[s->head].racy++;
	s->head = (s->head + 1) % ARRAY_SIZE(s->slots);
}

static void empty_slot(struct indexed_ring *s)
{
	struct slot *slot = NULL;

	locked(s) {
		if (s->head != s->tail)
			slot = &s->slots[s->tail];
	}
	if (!slot)
		return;
	consume(slot->safe);
	locked(s)
		s->tail = (s->tail + 1) % ARRAY_SIZE(s->slots);
	/* Long enough for the producer to come round to it. */
	msleep(3 * TWIN_PERIOD_MS);
	consume(s->slots[0].racy + s->slots[1].racy);
}

/* Nodes go round two lists, each with its own lock. A change of a list writes to other nodes too. */
struct parcel {
	struct list_head safe_link;
};

struct two_lists {
	spinlock_t lock, other_lock;
	struct list_head list, other_list;
	struct parcel parcels[6];
	struct work_struct work;
	struct list_head racy_list;
};

static void move_parcel(struct list_head *from, spinlock_t *from_lock, struct list_head *to,
			spinlock_t *to_lock)
{
	struct parcel *parcel;

	scoped_guard(spinlock, from_lock) {
		parcel = list_first_entry_or_null(from, struct parcel, safe_link);
		if (!parcel)
			return;
		list_del(&parcel->safe_link);
	}
	scoped_guard(spinlock, to_lock)
		list_add_tail(&parcel->safe_link, to);
}

static void send_parcel(struct two_lists *s)
{
	move_parcel(&s->list, &s->lock, &s->other_list, &s->other_lock);
}

static void return_parcel(struct two_lists *s)
{
	move_parcel(&s->other_list, &s->other_lock, &s->list, &s->lock);
	locked(s)
		INIT_LIST_HEAD(&s->racy_list);
}

static void return_parcel_too(struct work_struct *work)
{
	struct two_lists *s = container_of(work, struct two_lists, work);

	move_parcel(&s->other_list, &s->other_lock, &s->list, &s->lock);
	scoped_guard(spinlock, &s->other_lock)
		s->racy_list.prev = &s->racy_list;
}

static void send_parcels(struct two_lists *s)
{
	queue_work(system_unbound_wq, &s->work);
	msleep(20);
	send_parcel(s);
	send_parcel(s);
}

static int two_lists_setup(struct two_lists *s)
{
	spin_lock_init(&s->other_lock);
	INIT_LIST_HEAD(&s->list);
	INIT_LIST_HEAD(&s->other_list);
	INIT_WORK(&s->work, return_parcel_too);
	for (int i = 0; i < ARRAY_SIZE(s->parcels); i++)
		list_add(&s->parcels[i].safe_link, i % 2 ? &s->list : &s->other_list);
	return 0;
}

static void two_lists_teardown(struct two_lists *s)
{
	cancel_work_sync(&s->work);
}

const struct twin transfers_twins[] = {
	TWIN(gallery, NULL, paint_and_show, look_at_shown, NULL),
	TWIN(last_reference, reference_setup, share_for_a_round, NULL, NULL),
	TWIN(drained, drained_setup, submit_and_drain, NULL, drained_teardown),
	TWIN(first_user, NULL, come_use_and_leave, come_seldom, NULL),
	TWIN(pooled, pooled_setup, borrow_locked, borrow_and_linger, pooled_teardown),
	TWIN(lender, lender_setup, fill_locked, fill_and_linger, lender_teardown),
	TWIN(indexed_ring, NULL, fill_slot, empty_slot, NULL),
	TWIN(two_lists, two_lists_setup, send_parcels, return_parcel, two_lists_teardown),
	{}
};
