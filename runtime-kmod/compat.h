/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* All that differs between kernel versions, between architectures, and with PREEMPT_RT. */
#ifndef LOCKGAP_COMPAT_H
#define LOCKGAP_COMPAT_H

#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/version.h>

#define LG_SINCE(version, patch_level) (LINUX_VERSION_CODE >= KERNEL_VERSION(version, patch_level, 0))

/* For builds that lockgap does not start, such as those of DKMS. */
#if !LG_SINCE(6, 1)
#error "lockgap needs Linux 6.1 or later"
#elif !defined(CONFIG_SMP)
#error "lockgap sees no spinlocks without CONFIG_SMP"
#endif

/* Versions */

#if LG_SINCE(6, 2)
#define lg_first_argument(registers) ftrace_regs_get_argument(registers, 0)
#else
#define lg_first_argument(registers) ((registers)->regs.di)
#define timer_delete_sync del_timer_sync
#endif

struct lg_range {
	unsigned long start, size;
};

#if LG_SINCE(6, 4)
#define LG_MODULE_PARTS MOD_MEM_NUM_TYPES

static inline struct lg_range lg_module_part(const struct module *module, unsigned int part)
{
	return (struct lg_range){ (unsigned long)module->mem[part].base, module->mem[part].size };
}

static inline struct lg_range lg_module_text(const struct module *module, bool of_init)
{
	return lg_module_part(module, of_init ? MOD_INIT_TEXT : MOD_TEXT);
}
#else
#define LG_MODULE_PARTS 1

static inline struct lg_range lg_module_part(const struct module *module, unsigned int part)
{
	return (struct lg_range){ (unsigned long)module->core_layout.base, module->core_layout.size };
}

static inline struct lg_range lg_module_text(const struct module *module, bool of_init)
{
	const struct module_layout *text = of_init ? &module->init_layout : &module->core_layout;

	return (struct lg_range){ (unsigned long)text->base, text->text_size };
}
#endif

/* With lockdep, the functions that these end in. */
#if LG_SINCE(6, 16) && defined(CONFIG_DEBUG_LOCK_ALLOC)
#define lg_mutex_trylock _mutex_trylock_nest_lock
#define lg_mutex_lock_killable_nested _mutex_lock_killable
#else
#define lg_mutex_trylock mutex_trylock
#define lg_mutex_lock_killable_nested mutex_lock_killable_nested
#endif

#if LG_SINCE(7, 3)
#define LG_COUNTS_DISABLED_INTERRUPTS
#endif

/* Architectures */

#if defined(CONFIG_X86_64)
/* How far into a function its call to ftrace may lie: after an endbr64. */
#define LG_FTRACE_OFFSET 4

/* Whether it is a variable of the kernel or of a module. */
static inline bool lg_is_global(unsigned long address)
{
	return address >= __START_KERNEL_map;
}

/* Whether a read from it only takes the way to its label if it faults. */
static inline bool lg_faults_safely(unsigned long address)
{
	return address >= PAGE_OFFSET && address < __START_KERNEL_map;
}
#elif defined(CONFIG_ARM64)
/* After a bti, and a move of the link register. */
#define LG_FTRACE_OFFSET 8

/* The kernel and its modules lie among what vmalloc() gives, so only their symbols tell. */
static inline bool lg_is_global(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	return !__is_lm_address(address) && sprint_symbol_no_offset(name, address) && *name != '0';
}

static inline bool lg_faults_safely(unsigned long address)
{
	return address >= PAGE_OFFSET;
}
#else
#error "lockgap is for x86-64 and arm64"
#endif

/*
 * PREEMPT_RT. A softirq runs there as part of a task, and may be preempted. A spinlock, a mutex and
 * an rt_mutex all begin with an rt_mutex_base, and an rwlock and an rwsem with an rwbase_rt.
 */

static __always_inline bool lg_in_threaded_softirq(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) && in_serving_softirq();
}

/* Whether, while this runs, no softirq runs on its CPU. */
static inline bool lg_excludes_softirqs(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && LG_SINCE(6, 18) &&
	    !IS_ENABLED(CONFIG_PREEMPT_RT_NEEDS_BH_LOCK))
		return false;
	return softirq_count();
}

/* Whether a lock that was just taken may be a sleeping one. Without a count, any task's may. */
static __always_inline bool lg_took_sleeping_lock(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_COUNT) ? preemptible() : in_task();
}

#endif
