// SPDX-License-Identifier: MIT OR GPL-2.0
/* One hook for all events that are too rare to have their own. */
#include <linux/export.h>

#include "locks.h"
#include "nodes.h"
#include "order.h"

void __lockgap_event(struct lockgap_context *hot, unsigned long event, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (!key)
		return;

	switch (event) {
	case LOCKGAP_DECLARE_BEGIN:
		context->declared++;
		break;
	case LOCKGAP_DECLARE_END:
		context->declared -= !!context->declared;
		break;
	case LOCKGAP_FORBID_STALLS:
		context->forbids_stalls = true;
		break;
	case LOCKGAP_READ_FLAG:
	case LOCKGAP_WRITE_FLAG:
		lg_touch_node(context, key, event == LOCKGAP_WRITE_FLAG);
		break;
	case LOCKGAP_FIND_FREE:
		__lockgap_acquire(hot, key);
		break;
	case LOCKGAP_INIT_LOCK:
		lg_lock_init(context, key);
		break;
	case LOCKGAP_UNLOCK_TOKEN:
		lg_unlock_token(context, key);
		break;
	case LOCKGAP_DOWNGRADE:
		lg_lock_downgrade(context, key);
		break;
	default:
		lg_order_event(context, event, key);
	}
}
EXPORT_SYMBOL(__lockgap_event);
