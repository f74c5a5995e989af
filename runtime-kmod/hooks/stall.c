// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/timekeeping.h>

#include "../common/counters.h"
#include "stall.h"

#define MAX_STALL_US 200000U
/* A sleep leaves its CPU to others, so it may be this much longer, and so many may overlap. */
#define SLEEP_FACTOR 4
#define NAP_US 2000
/* So many full spins may be saved up for, though for no longer than this. */
#define BURST 16
#define LONGEST_SAVING_NS (2 * NSEC_PER_SEC)

static unsigned int linger_us = 1000;
module_param(linger_us, uint, 0644);
MODULE_PARM_DESC(linger_us, "Longest spin at a racing access, in us (up to 200000; 0 for no stalls)");

static unsigned int stall_percent = 8;
module_param(stall_percent, uint, 0644);
MODULE_PARM_DESC(stall_percent, "The share of its time that a CPU or a task may stall (1 to 50)");

/* The bits of lg_spinning. */
enum { RARE_SPINNER = 1, OTHER_SPINNER = 2 };

atomic_t lg_spinning __read_mostly;
static atomic_t stalled_rare_accesses;

/* Leaky buckets: the time at which all stalls so far are paid for. Each task has one too. */
static atomic64_t spins_paid_until, sleeps_paid_until, long_shots_paid_until;

static u64 longest_spin_ns(void)
{
	return (u64)min(READ_ONCE(linger_us), MAX_STALL_US) * NSEC_PER_USEC;
}

static u64 price_of(u64 stalled_ns)
{
	return stalled_ns * 100 / clamp(READ_ONCE(stall_percent), 1U, 50U);
}

/* Where a task could be preempted. Sleeping with a plug would submit its requests from here. */
static bool may_sleep(const struct lg_context *context)
{
	return context->level == LOCKGAP_TASK && preemptible() && !rcu_preempt_depth() &&
	       task_is_running(current) && !current->plug && !is_idle_task(current) &&
	       system_state == SYSTEM_RUNNING;
}

u64 lg_stall_reach_ns(const struct lg_context *context)
{
	if (may_sleep(context))
		return longest_spin_ns() * SLEEP_FACTOR;
	return irqs_disabled() ? longest_spin_ns() / 4 : longest_spin_ns();
}

/* A busy access gets other chances, so it leaves most of a bucket to rare ones. */
static int allowance_of(u64 paid_until, u64 savings, u64 now)
{
	static const u8 shares[LG_URGENCIES] = { 1, 3, 12 };
	int urgency = LG_URGENCIES;

	while (--urgency >= 0 && paid_until > now + savings / shares[urgency])
		;
	return urgency;
}

int lg_stall_allowance(const struct lg_context *context)
{
	u64 savings = min_t(u64, price_of(longest_spin_ns()) * BURST, LONGEST_SAVING_NS);
	int least;
	u64 now;

	if (!savings || context->level == LOCKGAP_NMI || context->forbids_stalls || oops_in_progress)
		return -1;
	now = ktime_get_mono_fast_ns();
	least = atomic64_read(&long_shots_paid_until) > now ? LG_BUSY_PAIR : LG_LONG_SHOT;
	if (may_sleep(context))
		return min3(least, allowance_of(atomic64_read(&sleeps_paid_until), savings, now),
			    allowance_of(context->stalls_paid_until, savings, now));
	/* On the only CPU, nothing can cut into a spin with interrupts off. */
	if (num_online_cpus() == 1 && irqs_disabled())
		return -1;
	return min(least, allowance_of(atomic64_read(&spins_paid_until), savings, now));
}

/* A rare access may get no second chance. Other stalls may hold what it awaits, or its CPU. */
static bool gives_way(const struct lg_stall *stall)
{
	if (stall->urgency == LG_LONG_SHOT)
		return atomic_read(&stalled_rare_accesses);
	return stall->urgency == LG_BUSY_PAIR && !stall->sleeps &&
	       atomic_read(&lg_spinning) & RARE_SPINNER;
}

/* One spins at a time: two would only wait for each other. */
static bool claim_spin(enum lg_urgency urgency)
{
	if (urgency == LG_RARE_ACCESS)
		return !(atomic_fetch_or(RARE_SPINNER, &lg_spinning) & RARE_SPINNER);
	return !atomic_cmpxchg(&lg_spinning, 0, OTHER_SPINNER);
}

bool lg_stall_begin(struct lg_stall *stall, struct lg_context *context, enum lg_urgency urgency)
{
	*stall = (struct lg_stall){ context, urgency, may_sleep(context) };
	if (gives_way(stall) || !(stall->sleeps || claim_spin(urgency)))
		return false;
	if (urgency == LG_RARE_ACCESS)
		atomic_inc(&stalled_rare_accesses);
	return true;
}

void lg_stall_cancel(struct lg_stall *stall)
{
	bool is_rare = stall->urgency == LG_RARE_ACCESS;

	if (is_rare)
		atomic_dec(&stalled_rare_accesses);
	if (!stall->sleeps)
		atomic_andnot(is_rare ? RARE_SPINNER : OTHER_SPINNER, &lg_spinning);
}

static void pay(atomic64_t *paid_until, u64 start, u64 price)
{
	atomic64_set(paid_until, max_t(u64, atomic64_read(paid_until), start) + price);
}

void lg_stall_until(struct lg_stall *stall, u64 limit_ns, bool (*done)(void *data), void *data)
{
	unsigned long nap_us = min_t(u64, limit_ns / NSEC_PER_USEC / 4 + 1, NAP_US);
	u64 start = ktime_get_mono_fast_ns();
	u64 turns;

	/* The clock may stand still, as it does during suspend; no turn is faster than 10 ns. */
	for (turns = limit_ns / 10; turns && stall->spent < limit_ns; turns--) {
		if (done(data) || gives_way(stall))
			break;
		if (stall->sleeps)
			usleep_range(nap_us, 2 * nap_us);
		else
			cpu_relax();
		stall->spent = ktime_get_mono_fast_ns() - start;
	}

	stall->spent = min(stall->spent, limit_ns);
	if (stall->sleeps) {
		stall->context->stalls_paid_until = max(stall->context->stalls_paid_until, start) +
						    price_of(stall->spent);
		pay(&sleeps_paid_until, start, price_of(stall->spent) / SLEEP_FACTOR);
	} else {
		pay(&spins_paid_until, start, price_of(stall->spent));
	}
	/* They slow the busy side, which is the one that the better stalls wait for. */
	if (stall->urgency == LG_LONG_SHOT)
		pay(&long_shots_paid_until, start, price_of(stall->spent) * (stall->sleeps ? 1 : 4));
	lg_count(LG_STALLS);
	lg_count_many(LG_STALLED_US, stall->spent / NSEC_PER_USEC);
	lg_stall_cancel(stall);
}
