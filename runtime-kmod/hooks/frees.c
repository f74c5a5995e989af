// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "context.h"
#include "frees.h"
#include "memory.h"
#include "probes.h"

static void on_kfree(void *data, unsigned long call_site, const void *object)
{
	unsigned long address = (unsigned long)object;

	if (ZERO_OR_NULL_PTR(object))
		return;
	/* What kmalloc() spreads over several pages starts on a page boundary. */
	if (PAGE_ALIGNED(address) || lg_lifetime_knows_page(&lg_lifetimes, address))
		lg_lifetime_end(&lg_lifetimes, address, ksize(object));
}

static void on_cache_free(void *data, unsigned long call_site, const void *object,
			  struct kmem_cache *cache)
{
	lg_lifetime_end(&lg_lifetimes, (unsigned long)object, kmem_cache_size(cache));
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
	{ "kfree", on_kfree },
	{ "kmem_cache_free", on_cache_free },
	{ "mm_page_free", on_page_free },
	{ "sched_process_free", on_task_free },
};

int lg_frees_start(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!lg_probe_attach(&probes[i])) {
			pr_err("cannot use the tracepoint %s; build the kernel with CONFIG_FTRACE=y\n",
			       probes[i].name);
			lg_frees_stop();
			return -EOPNOTSUPP;
		}
	}
	return 0;
}

void lg_frees_stop(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++)
		lg_probe_detach(&probes[i]);
	tracepoint_synchronize_unregister();
}
