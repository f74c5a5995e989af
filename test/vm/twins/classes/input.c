// SPDX-License-Identifier: MIT OR GPL-2.0
/* The event lock of an input device, which the core holds while it passes an event on. */
#include <linux/input.h>

#include "../harness.h"

struct keypad {
	spinlock_t lock;
	struct input_dev *input;
	int racy_after_unlock, safe_under_event_lock;
};

static int keypad_event(struct input_dev *input, unsigned int type, unsigned int code, int value)
{
	struct keypad *s = input_get_drvdata(input);

	s->racy_after_unlock++;
	s->safe_under_event_lock++;
	return 0;
}

static int keypad_setup(struct keypad *s)
{
	int error;

	s->input = input_allocate_device();
	if (!s->input)
		return -ENOMEM;
	s->input->name = "twin_keypad";
	s->input->event = keypad_event;
	input_set_drvdata(s->input, s);
	input_set_capability(s->input, EV_MSC, MSC_SCAN);
	/* Then the console opens it. Newer kernels pass no event to a device that is closed. */
	input_set_capability(s->input, EV_SND, SND_BELL);
	error = input_register_device(s->input);
	if (error)
		input_free_device(s->input);
	return error;
}

static void keypad_teardown(struct keypad *s)
{
	input_unregister_device(s->input);
}

/* Events of this type also go back to the device. */
static void send_scan_code(struct keypad *s)
{
	input_event(s->input, EV_MSC, MSC_SCAN, 1);
	input_sync(s->input);
}

static void take_event_lock(struct keypad *s)
{
	scoped_guard(spinlock_irq, &s->input->event_lock)
		s->safe_under_event_lock++;
	s->racy_after_unlock++;
}

const struct twin input_twins[] = {
	TWIN(keypad, keypad_setup, send_scan_code, take_event_lock, keypad_teardown),
	{}
};
