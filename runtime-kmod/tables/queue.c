// SPDX-License-Identifier: MIT OR GPL-2.0
#include "queue.h"

bool lg_queue_push(struct lg_queue *queue, const struct lockgap_record *record)
{
	struct lockgap_record *place;
	u32 head, tail;

	do {
		/* Pairs with lg_queue_pop(): the places before the tail are empty again. */
		tail = smp_load_acquire(&queue->tail);
		head = READ_ONCE(queue->head);
		if (head - tail >= queue->capacity)
			return false;
	} while (cmpxchg(&queue->head, head, head + 1) != head);

	place = &queue->ring[head & (queue->capacity - 1)];
	place->id = record->id;
	place->key = record->key;
	/* A kind other than zero tells the consumer that the record is whole. */
	smp_store_release(&place->kind, record->kind);
	return true;
}

bool lg_queue_pop(struct lg_queue *queue, struct lockgap_record *record)
{
	struct lockgap_record *place = &queue->ring[queue->tail & (queue->capacity - 1)];

	/* Pairs with the release of the kind in lg_queue_push(). */
	if (!smp_load_acquire(&place->kind))
		return false;
	*record = *place;
	WRITE_ONCE(place->kind, 0);
	/* Hands the emptied place back to the producers. */
	smp_store_release(&queue->tail, queue->tail + 1);
	return true;
}
