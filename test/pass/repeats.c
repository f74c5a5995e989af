// An ordering or a count that would only repeat an earlier one gets no code of its own.
#include <linux/kernel.h>

struct command { int tag, status; };
struct queue { struct command *head; char *registers; int state, errors; };

void kick(struct command *command);

// IR-LABEL: define {{.*}} @take_back_twice(
// IR: call void @__lockgap_acquire(
// IR-NOT: call void @__lockgap_acquire(
// IR: {{^}}}
long take_back_twice(struct request *request)
{
	return (long)blk_mq_rq_to_pdu(request) * (long)blk_mq_rq_to_pdu(request);
}

// What was read may show that the request has been handed over since.
// IR-LABEL: define {{.*}} @take_back_after_poll(
// IR-COUNT-2: call void @__lockgap_acquire(
// IR: {{^}}}
long take_back_after_poll(struct request *request)
{
	return (long)blk_mq_rq_to_pdu(request) * jiffies * (long)blk_mq_rq_to_pdu(request);
}

// IR-LABEL: define {{.*}} @fetch_twice(
// IR: call void @__lockgap_fetch(
// IR-NOT: call void @__lockgap_fetch(
// IR: {{^}}}
void fetch_twice(struct queue *queue)
{
	// SITES: read queue.head 8 {{.*}}in fetch_twice:[[#@LINE+2]]
	// SITES: write command.tag 4 {{.*}}in fetch_twice:[[#@LINE+1]]
	queue->head->tag = 5;
	// SITES: write command.status 4 {{.*}}in fetch_twice:[[#@LINE+1]]
	queue->head->status = 7;
}

// The call may have let go of the lock.
// IR-LABEL: define {{.*}} @fetch_after_call(
// IR-COUNT-2: call void @__lockgap_fetch(
// IR: {{^}}}
void fetch_after_call(struct queue *queue)
{
	// SITES: read queue.head 8 {{.*}}in fetch_after_call:[[#@LINE+1]]
	kick(queue->head);
	// SITES: read queue.head 8 {{.*}}in fetch_after_call:[[#@LINE+1]]
	kick(queue->head);
}

// IR-LABEL: define {{.*}} @doorbell(
// IR-NOT: call void @__lockgap_fetch(
// IR: {{^}}}
void doorbell(struct queue *queue)
{
	// SITES: read queue.registers 8 {{.*}}in doorbell:[[#@LINE+1]]
	asm volatile("movl $1, %0" : : "m"(*(int *)(queue->registers + 16)) : "memory");
}

// Whichever way the branch goes, the first and the last access both run.
// IR-LABEL: define {{.*}} @counts(
// IR: add i64 %{{[0-9]+}}, 2,
// IR: add i64 %{{[0-9]+}}, 1,
// IR-NOT: add i64 %{{[0-9]+}}, 1,
// IR: {{^}}}
void counts(struct command *command, struct queue *queue, int failed)
{
	// SITES: write command.tag 4 {{.*}}in counts:[[#@LINE+1]]
	command->tag = failed;
	if (failed)
		// SITES: write queue.errors 4 {{.*}}in counts:[[#@LINE+1]]
		queue->errors++;
	// SITES: write queue.state 4 {{.*}}in counts:[[#@LINE+1]]
	queue->state = failed;
}
