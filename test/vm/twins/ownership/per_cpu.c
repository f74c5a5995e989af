// SPDX-License-Identifier: MIT OR GPL-2.0
/* Data that belongs to a CPU is safe only from that CPU, and only while nothing can cut in. */
#include <linux/irq_work.h>
#include <linux/local_lock.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "../harness.h"

/* Makes each thread visit every CPU, and leaves it free to be migrated again. */
static void move_to_next_cpu(void)
{
	unsigned int next = cpumask_next(raw_smp_processor_id(), cpu_online_mask);

	if (next >= nr_cpu_ids)
		next = cpumask_first(cpu_online_mask);
	set_cpus_allowed_ptr(current, cpumask_of(next));
	set_cpus_allowed_ptr(current, cpu_possible_mask);
}

struct cpu_counts {
	int racy_read_remotely, safe_local;
	int safe_this_cpu;
};

struct per_cpu_user {
	raw_spinlock_t lock;
	struct cpu_counts __percpu *counts;
};

static int per_cpu_setup(struct per_cpu_user *s)
{
	s->counts = alloc_percpu(struct cpu_counts);
	return s->counts ? 0 : -ENOMEM;
}

static void count_locally(struct per_cpu_user *s)
{
	struct cpu_counts *counts;

	move_to_next_cpu();
	counts = get_cpu_ptr(s->counts);
	counts->racy_read_remotely++;
	counts->safe_local++;
	put_cpu_ptr(s->counts);
	this_cpu_inc(s->counts->safe_this_cpu);
}

static void sum_all_cpus(struct per_cpu_user *s)
{
	unsigned int cpu;

	move_to_next_cpu();
	raw_locked(s) {
		this_cpu_ptr(s->counts)->safe_local++;
		this_cpu_inc(s->counts->safe_this_cpu);
		for_each_online_cpu(cpu)
			consume(per_cpu_ptr(s->counts, cpu)->racy_read_remotely);
	}
}

static void per_cpu_teardown(struct per_cpu_user *s)
{
	free_percpu(s->counts);
}

struct cpu_slot {
	int racy_wrong_slot, racy_preemptible, safe;
};

struct slot_array {
	raw_spinlock_t lock;
	struct cpu_slot *slots;
};

static int slot_array_setup(struct slot_array *s)
{
	s->slots = kcalloc(nr_cpu_ids, sizeof(*s->slots), GFP_KERNEL);
	return s->slots ? 0 : -ENOMEM;
}

static void use_own_slot(struct slot_array *s)
{
	move_to_next_cpu();
	raw_locked(s) {
		struct cpu_slot *slot = &s->slots[smp_processor_id()];

		slot->racy_wrong_slot++;
		slot->racy_preemptible++;
		slot->safe++;
	}
}

static void use_slots_carelessly(struct slot_array *s)
{
	move_to_next_cpu();
	s->slots[get_cpu()].safe++;
	s->slots[0].racy_wrong_slot++;
	put_cpu();
	s->slots[raw_smp_processor_id()].racy_preemptible++;
}

static void slot_array_teardown(struct slot_array *s)
{
	kfree(s->slots);
}

/* Disabling preemption does not keep this CPU's interrupts away. */
struct cpu_events {
	int racy, safe;
};

static DEFINE_PER_CPU(struct cpu_events, cpu_events);

struct interrupted_cpu {
	raw_spinlock_t lock;
	struct irq_work interrupt;
};

static void count_in_interrupt(struct irq_work *work)
{
	struct interrupted_cpu *s = container_of(work, struct interrupted_cpu, interrupt);
	struct cpu_events *events = this_cpu_ptr(&cpu_events);

	raw_locked(s) {
		events->racy++;
		events->safe++;
	}
}

static int interrupted_setup(struct interrupted_cpu *s)
{
	s->interrupt = IRQ_WORK_INIT_HARD(count_in_interrupt);
	return 0;
}

static void raise_interrupt(struct interrupted_cpu *s)
{
	move_to_next_cpu();
	irq_work_queue(&s->interrupt);
}

static void count_in_task(struct interrupted_cpu *s)
{
	struct cpu_events *events = get_cpu_ptr(&cpu_events);

	events->racy++;
	local_irq_disable();
	events->safe++;
	local_irq_enable();
	put_cpu_ptr(&cpu_events);
}

static void interrupted_teardown(struct interrupted_cpu *s)
{
	irq_work_sync(&s->interrupt);
}

/* With PREEMPT_RT a spinlock leaves preemption on, and only a local lock guards a CPU's data. */
struct cpu_cache {
	local_lock_t local;
	int safe_unless_rt, safe_under_local_lock;
};

static DEFINE_PER_CPU(struct cpu_cache, cpu_caches) = { .local = INIT_LOCAL_LOCK(local) };

struct cache_user {
	spinlock_t lock;
};

static void cache_under_local_lock(struct cache_user *s)
{
	move_to_next_cpu();
	local_lock(&cpu_caches.local);
	this_cpu_ptr(&cpu_caches)->safe_unless_rt++;
	this_cpu_ptr(&cpu_caches)->safe_under_local_lock++;
	local_unlock(&cpu_caches.local);
}

static void cache_under_spinlock(struct cache_user *s)
{
	move_to_next_cpu();
	locked(s) {
		this_cpu_ptr(&cpu_caches)->safe_unless_rt++;
		local_lock(&cpu_caches.local);
		this_cpu_ptr(&cpu_caches)->safe_under_local_lock++;
		local_unlock(&cpu_caches.local);
	}
}

const struct twin per_cpu_twins[] = {
	RARE_TWIN(per_cpu_user, per_cpu_setup, count_locally, sum_all_cpus, per_cpu_teardown),
	TWIN(slot_array, slot_array_setup, use_own_slot, use_slots_carelessly, slot_array_teardown),
	TWIN(interrupted_cpu, interrupted_setup, raise_interrupt, count_in_task,
	     interrupted_teardown),
	TWIN(cache_user, NULL, cache_under_local_lock, cache_under_spinlock, NULL),
	{}
};
