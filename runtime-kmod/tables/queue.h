/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The queue of records from the hooks to the log's writer. Producers may
 * interrupt each other; there is one consumer.
 */
#ifndef LOCKGAP_QUEUE_H
#define LOCKGAP_QUEUE_H

#include "base.h"

struct lg_queue {
	struct lockgap_record *ring;	/* zeroed */
	u32 capacity;			/* a power of two */
	u32 head;
	u32 tail;
};

/* False if the queue is full. */
bool lg_queue_push(struct lg_queue *queue, const struct lockgap_record *record);
/* False if the next record is not there, or not finished yet. */
bool lg_queue_pop(struct lg_queue *queue, struct lockgap_record *record);

#endif
