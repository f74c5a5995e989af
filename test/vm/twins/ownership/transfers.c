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

const struct twin transfers_twins[] = {
	TWIN(gallery, NULL, paint_and_show, look_at_shown, NULL),
	TWIN(last_reference, reference_setup, share_for_a_round, NULL, NULL),
	TWIN(drained, drained_setup, submit_and_drain, NULL, drained_teardown),
	TWIN(pooled, pooled_setup, borrow_locked, borrow_and_linger, pooled_teardown),
	TWIN(lender, lender_setup, fill_locked, fill_and_linger, lender_teardown),
	{}
};
