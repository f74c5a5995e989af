// SPDX-License-Identifier: MIT OR GPL-2.0
/* Keeping tasklets, NAPI polls and interrupt handlers away, and cross-CPU calls. */
#include <linux/etherdevice.h>
#include <linux/interrupt.h>
#include <linux/iopoll.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/smp.h>

#include "../harness.h"

struct killed_tasklet {
	spinlock_t lock;
	struct tasklet_struct tasklet;
	int racy, safe;
};

static void killed_function(struct tasklet_struct *tasklet)
{
	struct killed_tasklet *s = from_tasklet(s, tasklet, tasklet);

	write_both_locked(s);
}

static int killed_setup(struct killed_tasklet *s)
{
	tasklet_setup(&s->tasklet, killed_function);
	return 0;
}

static void schedule_then_kill(struct killed_tasklet *s)
{
	s->safe++;
	tasklet_schedule(&s->tasklet);
	s->racy++;
	tasklet_kill(&s->tasklet);
	s->safe++;
}

struct disabled_tasklet {
	spinlock_t lock;
	struct tasklet_struct tasklet;
	int racy, safe;
};

static void disabled_function(unsigned long data)
{
	struct disabled_tasklet *s = (struct disabled_tasklet *)data;

	write_both_locked(s);
}

static int disabled_tasklet_setup(struct disabled_tasklet *s)
{
	tasklet_init(&s->tasklet, disabled_function, (unsigned long)s);
	return 0;
}

static void schedule_tasklet(struct disabled_tasklet *s)
{
	tasklet_schedule(&s->tasklet);
}

static void pause_tasklet(struct disabled_tasklet *s)
{
	tasklet_disable(&s->tasklet);
	s->safe++;
	tasklet_enable(&s->tasklet);
	s->racy++;
}

static void disabled_tasklet_teardown(struct disabled_tasklet *s)
{
	tasklet_kill(&s->tasklet);
}

struct polled {
	spinlock_t lock;
	struct net_device *dev;
	struct napi_struct napi;
	int racy, safe;
};

static int poll_function(struct napi_struct *napi, int budget)
{
	struct polled *s = container_of(napi, struct polled, napi);

	write_both_locked(s);
	napi_complete_done(napi, 0);
	return 0;
}

static int polled_setup(struct polled *s)
{
	s->dev = alloc_etherdev(0);
	if (!s->dev)
		return -ENOMEM;
	netif_napi_add(s->dev, &s->napi, poll_function);
	napi_enable(&s->napi);
	return 0;
}

static void schedule_poll(struct polled *s)
{
	local_bh_disable();
	napi_schedule(&s->napi);
	local_bh_enable();
}

static void pause_polling(struct polled *s)
{
	napi_disable(&s->napi);
	s->safe++;
	napi_enable(&s->napi);
	s->racy++;
}

static void polled_teardown(struct polled *s)
{
	napi_disable(&s->napi);
	netif_napi_del(&s->napi);
	free_netdev(s->dev);
}

/* An interrupt line with no hardware behind it. */
struct irq_line {
	int irq;
	struct irq_work raise;
};

static void deliver_irq(struct irq_work *work)
{
	generic_handle_irq(container_of(work, struct irq_line, raise)->irq);
}

static int create_line(struct irq_line *line)
{
	/* With no owner, because a requested line would pin the module that has to free it. */
	line->irq = __irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE, NULL, NULL);
	if (line->irq < 0)
		return line->irq;
	irq_set_chip_and_handler(line->irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(line->irq, IRQ_NOREQUEST);
	line->raise = IRQ_WORK_INIT_HARD(deliver_irq);
	return 0;
}

static void destroy_line(struct irq_line *line)
{
	irq_work_sync(&line->raise);
	irq_free_desc(line->irq);
}

struct freed_irq {
	spinlock_t lock;
	struct irq_line line;
	int racy, safe;
};

static irqreturn_t freed_handler(int irq, void *data)
{
	struct freed_irq *s = data;

	write_both_locked(s);
	return IRQ_HANDLED;
}

static int freed_setup(struct freed_irq *s)
{
	return create_line(&s->line);
}

static void raise_freed(struct freed_irq *s)
{
	irq_work_queue(&s->line.raise);
}

static void request_then_free(struct freed_irq *s)
{
	s->safe++;
	if (request_irq(s->line.irq, freed_handler, 0, "twin_freed", s))
		return;
	s->racy++;
	msleep(2 * TWIN_PERIOD_MS);
	free_irq(s->line.irq, s);
	s->safe++;
}

static void freed_teardown(struct freed_irq *s)
{
	destroy_line(&s->line);
}

struct disabled_irq {
	spinlock_t lock;
	struct irq_line line;
	int racy, safe;
	int safe_handler_only;
};

static irqreturn_t disabled_handler(int irq, void *data)
{
	struct disabled_irq *s = data;

	s->safe_handler_only++;
	write_both_locked(s);
	locked(s)
		consume(s->safe_handler_only);
	return IRQ_HANDLED;
}

static int disabled_irq_setup(struct disabled_irq *s)
{
	int error = create_line(&s->line);

	if (error)
		return error;
	error = request_irq(s->line.irq, disabled_handler, 0, "twin_disabled", s);
	if (error)
		destroy_line(&s->line);
	return error;
}

static void raise_disabled(struct disabled_irq *s)
{
	irq_work_queue(&s->line.raise);
}

static void pause_irq(struct disabled_irq *s)
{
	disable_irq_nosync(s->line.irq);
	s->racy++;
	enable_irq(s->line.irq);

	disable_irq(s->line.irq);
	s->safe++;
	enable_irq(s->line.irq);
}

static void disabled_irq_teardown(struct disabled_irq *s)
{
	free_irq(s->line.irq, s);
	destroy_line(&s->line);
}

/* Two lines, each with a hard handler and a thread. Only the second is masked while its thread runs. */
struct threaded_irq {
	raw_spinlock_t lock;
	struct irq_line line, oneshot_line;
	int racy, safe;
};

static irqreturn_t hard_part(int irq, void *data)
{
	struct threaded_irq *s = data;

	raw_locked(s) {
		if (irq == s->line.irq)
			s->racy++;
		else
			s->safe++;
	}
	return IRQ_WAKE_THREAD;
}

static irqreturn_t threaded_part(int irq, void *data)
{
	struct threaded_irq *s = data;

	if (irq == s->line.irq)
		s->racy++;
	else
		s->safe++;
	return IRQ_HANDLED;
}

static void ignore_line(struct irq_data *data)
{
}

/* The core masks nothing on the dummy chip, which says that it needs no masking. */
static struct irq_chip maskable_chip = {
	.name = "twin",
	.irq_mask = ignore_line,
	.irq_unmask = ignore_line,
};

static int threaded_irq_setup(struct threaded_irq *s)
{
	int error = create_line(&s->line) ?: create_line(&s->oneshot_line);

	if (error)
		return error;
	irq_set_chip_and_handler(s->oneshot_line.irq, &maskable_chip, handle_level_irq);
	return request_threaded_irq(s->line.irq, hard_part, threaded_part, 0, "twin_threaded", s) ?:
	       request_threaded_irq(s->oneshot_line.irq, hard_part, threaded_part, IRQF_ONESHOT,
				    "twin_oneshot", s);
}

/* No hardware heeds the mask, so this does. */
static void raise_threaded(struct threaded_irq *s)
{
	irq_work_queue(&s->line.raise);
	if (!irqd_irq_masked(irq_get_irq_data(s->oneshot_line.irq)))
		irq_work_queue(&s->oneshot_line.raise);
}

static void threaded_irq_teardown(struct threaded_irq *s)
{
	free_irq(s->line.irq, s);
	free_irq(s->oneshot_line.irq, s);
	destroy_line(&s->line);
	destroy_line(&s->oneshot_line);
}

/* A handler that is already running learns of a command from a register, with no new interrupt. */
struct draining_irq {
	spinlock_t lock;
	struct irq_line line;
	struct completion done;
	u32 handler_runs, doorbell;
	int racy, safe;
};

#define REGISTER(member) ((void __iomem __force *)&(member))

static bool register_is_set(void __iomem *address)
{
	u32 value;

	return !readl_poll_timeout_atomic(address, value, value, 1, 20 * USEC_PER_MSEC);
}

static irqreturn_t draining_handler(int irq, void *data)
{
	struct draining_irq *s = data;

	writel(1, REGISTER(s->handler_runs));
	if (register_is_set(REGISTER(s->doorbell)))
		write_both_locked(s);
	complete(&s->done);
	return IRQ_HANDLED;
}

static int draining_setup(struct draining_irq *s)
{
	int error = create_line(&s->line);

	if (error)
		return error;
	init_completion(&s->done);
	error = request_irq(s->line.irq, draining_handler, 0, "twin_draining", s);
	if (error)
		destroy_line(&s->line);
	return error;
}

static void raise_here(void *line)
{
	irq_work_queue(&((struct irq_line *)line)->raise);
}

static void ring_during_handler(struct draining_irq *s)
{
	smp_call_function_single(cpumask_any_but(cpu_online_mask, get_cpu()), raise_here, &s->line,
				 false);
	if (register_is_set(REGISTER(s->handler_runs))) {
		s->safe++;
		writel(1, REGISTER(s->doorbell));
		s->racy++;
	}
	put_cpu();
	wait_for_completion(&s->done);
	writel(0, REGISTER(s->doorbell));
	writel(0, REGISTER(s->handler_runs));
}

static void draining_teardown(struct draining_irq *s)
{
	free_irq(s->line.irq, s);
	destroy_line(&s->line);
}

struct cross_call {
	raw_spinlock_t lock;
	int racy, safe;
};

static void awaited_call(void *data)
{
	struct cross_call *s = data;

	raw_locked(s)
		s->safe++;
}

static void unawaited_call(void *data)
{
	struct cross_call *s = data;

	raw_locked(s)
		s->racy++;
}

static void call_other_cpu(struct cross_call *s)
{
	unsigned int other = cpumask_any_but(cpu_online_mask, get_cpu());

	s->safe++;
	smp_call_function_single(other, awaited_call, s, true);
	s->safe++;
	on_each_cpu(awaited_call, s, true);
	s->safe++;
	smp_call_function_single(other, unawaited_call, s, false);
	s->racy++;
	put_cpu();
}

/* Twice, because a call that is waited for may overtake one that is not. */
static void cross_call_teardown(struct cross_call *s)
{
	kick_all_cpus_sync();
	kick_all_cpus_sync();
}

const struct twin interrupts_twins[] = {
	TWIN(killed_tasklet, killed_setup, schedule_then_kill, NULL, NULL),
	RARE_TWIN(disabled_tasklet, disabled_tasklet_setup, schedule_tasklet, pause_tasklet,
		  disabled_tasklet_teardown),
	RARE_TWIN(polled, polled_setup, schedule_poll, pause_polling, polled_teardown),
	TWIN(freed_irq, freed_setup, raise_freed, request_then_free, freed_teardown),
	RARE_TWIN(disabled_irq, disabled_irq_setup, raise_disabled, pause_irq,
		  disabled_irq_teardown),
	TWIN(threaded_irq, threaded_irq_setup, raise_threaded, NULL, threaded_irq_teardown),
	TWIN(draining_irq, draining_setup, ring_during_handler, NULL, draining_teardown),
	TWIN(cross_call, NULL, call_other_cpu, NULL, cross_call_teardown),
	{}
};
