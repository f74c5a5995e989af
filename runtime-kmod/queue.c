// SPDX-License-Identifier: MIT OR GPL-2.0
#include "queue.h"

bool lg_queue_push(struct lg_queue *queue, const struct lockgap_fact *fact)
{
	struct lockgap_fact *slot;
	u32 head, tail;

	do {
		/* Pairs with lg_queue_pop(): the slots before the tail are empty again. */
		tail = smp_load_acquire(&queue->tail);
		head = READ_ONCE(queue->head);
		if (head - tail >= queue->capacity)
			return false;
	} while (cmpxchg(&queue->head, head, head + 1) != head);

	slot = &queue->slots[head & (queue->capacity - 1)];
	slot->id = fact->id;
	slot->key = fact->key;
	/* A kind other than zero tells the consumer that the message is whole. */
	smp_store_release(&slot->kind, fact->kind);
	return true;
}

bool lg_queue_pop(struct lg_queue *queue, struct lockgap_fact *fact)
{
	struct lockgap_fact *slot = &queue->slots[queue->tail & (queue->capacity - 1)];

	/* Pairs with the release of the kind in lg_queue_push(). */
	if (!smp_load_acquire(&slot->kind))
		return false;
	*fact = *slot;
	WRITE_ONCE(slot->kind, 0);
	/* Hands the emptied slot back to the producers. */
	smp_store_release(&queue->tail, queue->tail + 1);
	return true;
}
