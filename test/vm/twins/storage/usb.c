// SPDX-License-Identifier: MIT OR GPL-2.0
/* A URB is its completion's from being submitted until it is killed, alone or by its anchor. */
#include <linux/module.h>
#include <linux/usb.h>

#include "../harness.h"

struct keyboard {
	spinlock_t lock;
	struct completion probed;
	struct usb_device *device;
	struct usb_anchor anchor;
	struct urb *single, *anchored;
	int racy_after_submit, safe_after_kill;
	int racy_while_anchored, safe_after_anchor_kill;
	int safe_between_completions;
};

static struct keyboard *the_keyboard;

static void single_complete(struct urb *urb)
{
	struct keyboard *s = urb->context;

	s->racy_after_submit++;
	s->safe_after_kill++;
	s->safe_between_completions++;
}

static void anchored_complete(struct urb *urb)
{
	struct keyboard *s = urb->context;

	s->racy_while_anchored++;
	s->safe_after_anchor_kill++;
	locked(s)
		s->safe_between_completions++;
}

static int keyboard_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	the_keyboard->device = interface_to_usbdev(interface);
	complete(&the_keyboard->probed);
	return 0;
}

/* Nothing unplugs the keyboard, so the URBs are gone by now. */
static void keyboard_disconnect(struct usb_interface *interface)
{
}

static const struct usb_device_id qemu_keyboard[] = { { USB_DEVICE(0x0627, 0x0001) }, {} };

static struct usb_driver keyboard_driver = {
	.name = "twin_keyboard",
	.id_table = qemu_keyboard,
	.probe = keyboard_probe,
	.disconnect = keyboard_disconnect,
};

/* The set-up packet follows the answer in one buffer, which is freed with the URB. */
static struct urb *alloc_status_urb(struct keyboard *s, usb_complete_t complete)
{
	struct urb *urb = usb_alloc_urb(0, GFP_KERNEL);
	struct {
		__le16 status;
		struct usb_ctrlrequest request;
	} *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);

	if (!urb || !buffer) {
		usb_free_urb(urb);
		kfree(buffer);
		return NULL;
	}
	buffer->request.bRequestType = USB_DIR_IN;
	buffer->request.bRequest = USB_REQ_GET_STATUS;
	buffer->request.wLength = cpu_to_le16(sizeof(buffer->status));
	usb_fill_control_urb(urb, s->device, usb_rcvctrlpipe(s->device, 0), (u8 *)&buffer->request,
			     buffer, sizeof(buffer->status), complete, s);
	urb->transfer_flags |= URB_FREE_BUFFER;
	return urb;
}

static void keyboard_teardown(struct keyboard *s)
{
	usb_kill_urb(s->single);
	usb_kill_anchored_urbs(&s->anchor);
	usb_free_urb(s->single);
	usb_free_urb(s->anchored);
	usb_deregister(&keyboard_driver);
}

static int keyboard_setup(struct keyboard *s)
{
	int error;

	init_completion(&s->probed);
	init_usb_anchor(&s->anchor);
	the_keyboard = s;
	error = usb_register(&keyboard_driver);
	if (error)
		return error;
	if (wait_for_completion_timeout(&s->probed, 30 * HZ)) {
		s->single = alloc_status_urb(s, single_complete);
		s->anchored = alloc_status_urb(s, anchored_complete);
		if (s->single && s->anchored)
			return 0;
	}
	keyboard_teardown(s);
	return -ENODEV;
}

static void resubmit_single(struct keyboard *s)
{
	usb_kill_urb(s->single);
	locked(s)
		s->safe_after_kill++;
	usb_submit_urb(s->single, GFP_KERNEL);
	locked(s)
		s->racy_after_submit++;
}

static void resubmit_anchored(struct keyboard *s)
{
	usb_kill_anchored_urbs(&s->anchor);
	locked(s)
		s->safe_after_anchor_kill++;
	usb_anchor_urb(s->anchored, &s->anchor);
	if (usb_submit_urb(s->anchored, GFP_KERNEL))
		usb_unanchor_urb(s->anchored);
	locked(s)
		s->racy_while_anchored++;
}

const struct twin usb_twins[] = {
	TWIN(keyboard, keyboard_setup, resubmit_single, resubmit_anchored, keyboard_teardown),
	{}
};
