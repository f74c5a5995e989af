// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include <trace/events/kmem.h>
#include <trace/events/sched.h>

#include "allocators.h"
#include "context.h"
#include "memory.h"
#include "probes.h"

/* Not on freeing: kfree_rcu() and others free in bulk, which has no tracepoint. */
static void on_kmalloc(void *data, unsigned long call_site, const void *object, size_t asked,
		       size_t size, gfp_t flags, int node)
{
	lg_lifetime_end(&lg_lifetimes, (unsigned long)object, size);
}

static void on_cache_alloc(void *data, unsigned long call_site, const void *object,
			   struct kmem_cache *cache, gfp_t flags, int node)
{
	lg_lifetime_end(&lg_lifetimes, (unsigned long)object, kmem_cache_size(cache));
}

/* Allocating from a cache in bulk has none either. */
static void on_cache_free(void *data, unsigned long call_site, const void *object,
			  const struct kmem_cache *cache)
{
	lg_lifetime_end(&lg_lifetimes, (unsigned long)object,
			kmem_cache_size((struct kmem_cache *)cache));
}

static void on_page_free(void *data, struct page *page, unsigned int order)
{
	lg_lifetime_end(&lg_lifetimes, (unsigned long)page_address(page), PAGE_SIZE << order);
}

/* Not sched_process_exit: a task closes its files after that. */
static void on_task_free(void *data, struct task_struct *task)
{
	lg_forget_task(task);
}

static struct lg_probe probes[] = {
	{ "kmalloc", on_kmalloc },
	{ "kmem_cache_alloc", on_cache_alloc },
	{ "kmem_cache_free", on_cache_free },
	{ "mm_page_free", on_page_free },
	{ "sched_process_free", on_task_free },
};

int lg_allocators_start(void)
{
	unsigned int i;

	/* With kCFI, a probe of another type would stop the kernel. These compile to nothing. */
	check_trace_callback_type_kmalloc(on_kmalloc);
	check_trace_callback_type_kmem_cache_alloc(on_cache_alloc);
	check_trace_callback_type_kmem_cache_free(on_cache_free);
	check_trace_callback_type_mm_page_free(on_page_free);
	check_trace_callback_type_sched_process_free(on_task_free);

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!lg_probe_attach(&probes[i])) {
			pr_err("cannot use the tracepoint %s; build the kernel with CONFIG_FTRACE=y\n",
			       probes[i].name);
			lg_allocators_stop();
			return -EOPNOTSUPP;
		}
	}
	return 0;
}

void lg_allocators_stop(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++)
		lg_probe_detach(&probes[i]);
	tracepoint_synchronize_unregister();
}
