// SPDX-License-Identifier: MIT OR GPL-2.0
/* Two objects at one address are two objects, and so are two locks. */
#include <linux/gfp.h>
#include <linux/sched.h>
#include <linux/vmalloc.h>

#include "../harness.h"

/* The allocators keep freed memory for each CPU, so threads must share one to reuse it. */
static void move_to_first_cpu(void)
{
	set_cpus_allowed_ptr(current, cpumask_of(cpumask_first(cpu_online_mask)));
}

struct scratch {
	long unused_by_free_list[2];
	int safe_from_kmalloc, safe_from_cache, safe_from_pages, safe_from_kvmalloc;
	long padding[8];
};

struct recycler {
	spinlock_t lock;
	struct kmem_cache *cache;
};

static int recycler_setup(struct recycler *s)
{
	s->cache = KMEM_CACHE(scratch, 0);
	return s->cache ? 0 : -ENOMEM;
}

/* The barriers keep the stores from being dropped as dead. */
static void use_fresh_memory(struct recycler *s)
{
	struct scratch *scratch;

	scratch = kmalloc(sizeof(*scratch), GFP_ATOMIC);
	if (scratch)
		scratch->safe_from_kmalloc = 1;
	barrier_data(scratch);
	kfree(scratch);

	scratch = kmem_cache_alloc(s->cache, GFP_ATOMIC);
	if (scratch) {
		scratch->safe_from_cache = 1;
		barrier_data(scratch);
		kmem_cache_free(s->cache, scratch);
	}

	scratch = (struct scratch *)__get_free_page(GFP_ATOMIC);
	if (scratch)
		scratch->safe_from_pages = 1;
	barrier_data(scratch);
	free_page((unsigned long)scratch);

	scratch = kvzalloc(sizeof(*scratch), GFP_ATOMIC);
	if (scratch)
		scratch->safe_from_kvmalloc = 1;
	barrier_data(scratch);
	kvfree(scratch);
}

static void recycle_with_lock(struct recycler *s)
{
	move_to_first_cpu();
	locked(s)
		use_fresh_memory(s);
}

static void recycle_without_lock(struct recycler *s)
{
	move_to_first_cpu();
	use_fresh_memory(s);
}

static void recycler_teardown(struct recycler *s)
{
	kmem_cache_destroy(s->cache);
}

/*
 * No rule names these allocators, so the memory might as well be the core's. Each object is
 * written twice, as the first write to such memory counts as its set-up.
 */
struct borrowed {
	struct rcu_head rcu;
	long safe_after_kfree_rcu, safe_after_vfree;
};

struct borrower {
	struct mutex lock;
};

static noinline void write_twice(long *place)
{
	WRITE_ONCE(*place, 1);
	/* Ends the set-up. */
	smp_wmb();
	*place = 2;
}

static void borrow(void)
{
	static const char blank[sizeof(struct borrowed)];
	struct borrowed *object;

	move_to_first_cpu();
	object = (struct borrowed *)kmemdup_nul(blank, sizeof(blank), GFP_KERNEL);
	if (object) {
		write_twice(&object->safe_after_kfree_rcu);
		kfree_rcu(object, rcu);
	}
	object = vmalloc_32(sizeof(*object));
	if (object)
		write_twice(&object->safe_after_vfree);
	vfree(object);
	/* Or the address would not be used again for a long time. */
	vm_unmap_aliases();
}

static void borrow_with_lock(struct borrower *s)
{
	guard(mutex)(&s->lock);
	borrow();
}

static void borrow_without_lock(struct borrower *s)
{
	borrow();
}

/* Forgetting freed objects must not lose a race within one short life. */
struct request {
	int racy, safe;
};

struct short_lived {
	spinlock_t lock;
	struct request *request;
};

static void serve_request(struct short_lived *s)
{
	locked(s) {
		if (s->request) {
			s->request->racy++;
			s->request->safe++;
		}
	}
}

static void submit_request(struct short_lived *s)
{
	struct request *request = kzalloc(sizeof(*request), GFP_KERNEL);

	if (!request)
		return;
	locked(s)
		s->request = request;
	msleep(TWIN_PERIOD_MS);
	consume(request->racy);
	locked(s) {
		consume(request->safe);
		s->request = NULL;
	}
	kfree(request);
}

/* Each thread locks a session of its own, which merely tends to lie where the other's did. */
struct session {
	spinlock_t lock;
	long padding[7];
};

struct reused_lock {
	spinlock_t lock;
	struct kmem_cache *cache;
	int racy, safe;
};

static int reused_lock_setup(struct reused_lock *s)
{
	s->cache = KMEM_CACHE(session, 0);
	return s->cache ? 0 : -ENOMEM;
}

static void count_under_own_lock(struct reused_lock *s)
{
	struct session *session;

	move_to_first_cpu();
	session = kmem_cache_alloc(s->cache, GFP_KERNEL);
	if (!session)
		return;
	spin_lock_init(&session->lock);
	locked(session) {
		s->racy++;
		locked(s)
			s->safe++;
	}
	kmem_cache_free(s->cache, session);
}

static void reused_lock_teardown(struct reused_lock *s)
{
	kmem_cache_destroy(s->cache);
}

const struct twin reuse_twins[] = {
	TWIN(recycler, recycler_setup, recycle_with_lock, recycle_without_lock, recycler_teardown),
	TWIN(borrower, NULL, borrow_with_lock, borrow_without_lock, NULL),
	RARE_TWIN(short_lived, NULL, serve_request, submit_request, NULL),
	TWIN(reused_lock, reused_lock_setup, count_under_own_lock, count_under_own_lock,
	     reused_lock_teardown),
	{}
};
