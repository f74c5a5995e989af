// SPDX-License-Identifier: MIT
/* Paths that may not be called as they seem to be. */
#include <drm/drm_ioctl.h>
#include <linux/usb/gadget.h>
#include <sound/ak4xxx-adda.h>
#include <sound/hwdep.h>

#include "patterns.h"

struct callers {
	spinlock_t lock, other_lock;
	spinlock_t *alias, *stranger;
	void (*mode)(struct callers *s);
	int hidden_under_alias, racy_under_stranger;
	int hidden_against_dead_code, racy_against_export;
	int hidden_in_one_mode;
	struct mutex bus, events;
	void (*on_event)(struct callers *s);
	int hidden_before_unlock, hidden_in_service;
};

struct callers *make_callers(void);
struct callers *make_callers(void)
{
	struct callers *s = kzalloc(sizeof(*s), GFP_KERNEL);

	s->alias = &s->lock;
	s->stranger = &s->other_lock;
	return s;
}

RULE(callers, hidden_under_alias)
RULE(callers, racy_under_stranger)
LOCKED_WRITE(callers, hidden_under_alias, spin_lock(s->alias), spin_unlock(s->alias), _too)
LOCKED_WRITE(callers, racy_under_stranger, spin_lock(s->stranger), spin_unlock(s->stranger), _too)

void never_called(struct callers *s);
void never_called(struct callers *s) { guard(spinlock)(&s->lock); s->hidden_against_dead_code++; }
void exported(struct callers *s);
void exported(struct callers *s) { guard(spinlock)(&s->lock); s->racy_against_export++; }
EXPORT_SYMBOL(exported);
ENTRY(callers, counts_too) { s->hidden_against_dead_code++; s->racy_against_export++; }

static void polling(struct callers *s) { s->hidden_in_one_mode = 0; }
static void interrupting(struct callers *s) { opaque(); }
RULE(callers, hidden_in_one_mode)
ENTRY(callers, chooses_polling) { s->mode = polling; }
ENTRY(callers, chooses_interrupts) { s->mode = interrupting; }
ENTRY(callers, for_one_mode) { s->mode(s); }
ENTRY(callers, for_other_mode) { s->mode(s); }

static void let_go(struct callers *s) { s->hidden_before_unlock++; mutex_unlock(&s->bus); }
static void begin(struct snd_akm4xxx *codec, int chip)
{
	mutex_lock(&((struct callers *)codec->private_data[0])->bus);
}
static void end(struct snd_akm4xxx *codec, int chip) { let_go(codec->private_data[0]); }
const struct snd_ak4xxx_ops bus_ops = { .lock = begin, .unlock = end };
RULE_WITH(callers, hidden_before_unlock, mutex_lock(&s->bus), mutex_unlock(&s->bus))

/* A driver's on_event() may call back into the library. */
ENTRY(callers, passes_event) { guard(mutex)(&s->events); s->hidden_in_service++; s->on_event(s); }
void service(struct callers *s);
void service(struct callers *s) { s->hidden_in_service++; }
EXPORT_SYMBOL(service);

static DEFINE_MUTEX(query_lock);
struct query { int safe_in_argument; };

static int answers(struct drm_device *dev, void *data, struct drm_file *file)
{
	struct query *query = data;

	query->safe_in_argument = 0;
	guard(mutex)(&query_lock);
	query->safe_in_argument++;
	return 0;
}
const struct drm_ioctl_desc queries[] = { { .func = answers } };

/* Its address ends up in a number, so whoever calls it may hold the lock. */
struct traced { spinlock_t lock; int hidden_untraced; };

RULE(traced, hidden_untraced)
static void untraced(struct traced *s) { s->hidden_untraced = 1; }
ENTRY(traced, gives_address) { show((unsigned long)untraced); }

/* No rule says whether the core runs these callbacks twice at once. But tasks can, with an ioctl. */
struct reentered { spinlock_t lock; int hidden_in_one_callback, racy_in_one_ioctl, hidden_in_one_interface, racy_alone_in_interface; };

#define COUNTS_AND_SHOWS(s, member) ({ scoped_guard(spinlock, &(s)->lock) (s)->member++; show((s)->member); 0; })
static int pulls_up(struct usb_gadget *gadget, int on)
{
	return COUNTS_AND_SHOWS((struct reentered *)get_gadget_data(gadget), hidden_in_one_callback);
}
static int serves(struct snd_hwdep *hw, struct file *file, unsigned int command, unsigned long unused)
{
	return COUNTS_AND_SHOWS((struct reentered *)hw->private_data, racy_in_one_ioctl);
}
#define OF_GADGET(name, body) static int name(struct usb_gadget *gadget) { struct reentered *s = get_gadget_data(gadget); body; return 0; }
OF_GADGET(stops, guard(spinlock)(&s->lock); s->hidden_in_one_interface++; s->racy_alone_in_interface++)
OF_GADGET(wakes, s->hidden_in_one_interface++; s->racy_alone_in_interface++)
OF_GADGET(gets_frame, s->hidden_in_one_interface++)
const struct usb_gadget_ops reentered_gadget = { .pullup = pulls_up, .udc_stop = stops, .wakeup = wakes, .get_frame = gets_frame };
const struct snd_hwdep_ops reentered_hwdep = { .ioctl = serves };

/* A machine of states, of which the caller without the lock enters only one. */
struct machine { spinlock_t lock; int hidden_in_other_state, racy_in_any_state; };
struct state { void (*enter)(struct machine *s); };

RULE(machine, hidden_in_other_state)
static void enters_ready(struct machine *s) { s->hidden_in_other_state++; }
static void enters_failed(struct machine *s) { opaque(); }
static const struct state states[] = { { enters_ready }, { enters_failed } };
static void change_state(struct machine *s, int state)
{
	s->racy_in_any_state++;
	states[state].enter(s);
}
ENTRY(machine, advances) { guard(spinlock)(&s->lock); change_state(s, command & 1); }
ENTRY(machine, fails) { change_state(s, 1); }
