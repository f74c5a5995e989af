#include <linux/kernel.h>

struct wait_queue_head { struct list_head head; };

void prepare_to_wait(struct wait_queue_head *queue);
void finish_wait(struct wait_queue_head *queue);
void __wake_up(struct wait_queue_head *queue);

#define wait_event(queue, condition) do {		\
	if (condition)					\
		break;					\
	do						\
		prepare_to_wait(&(queue));		\
	while (!(condition));				\
	finish_wait(&(queue));				\
} while (0)
