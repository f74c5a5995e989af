#include <linux/wait.h>

struct nic {
	int done, result;
	struct wait_queue_head queue;
};

// The wake-up counts also when the condition held at once: its hook lies where both ways meet.
// IR-LABEL: define {{.*}} @wait_for_result(
// IR-NOT: call void @__lockgap_event(
// IR: call void @finish_wait(
// IR-NEXT: br label %[[END:[a-z.0-9]+]]
// IR: {{^}}[[END]]:
// IR: call void @__lockgap_event(ptr %{{[0-9]+}}, i64 1,
// IR: call void @__lockgap_access(
int wait_for_result(struct nic *nic)
{
	// SITES-COUNT-2: read nic.done 4 (awaited {{.*}}) in wait_for_result:[[#@LINE+1]]
	wait_event(nic->queue, nic->done);
	// SITES: read nic.result 4 (used) in wait_for_result:[[#@LINE+1]]
	return nic->result;
}

// IR-LABEL: define {{.*}} @wake(
// IR: call void @__lockgap_post(
// IR: call void @__wake_up(
void wake(struct nic *nic) { __wake_up(&nic->queue); }
