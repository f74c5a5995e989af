#include <linux/netdevice.h>

struct nic { int flags, count; int *result; };
static const int speeds[] = { 10, 100, 1000 };
void fill(int *values);
static inline int first_byte(const unsigned char *data) { return data[0]; }

// IR-LABEL: define {{.*}} @local(
// IR-NOT: call void @__lockgap_access(
int local(int i)
{
	int values[4];

	fill(values);
	return values[i];
}

int constant(int i) { return speeds[i]; }
unsigned long kernel_global(void) { return jiffies; }
int packet(struct sk_buff *skb) { return skb->len + skb->data[0]; }

// The optimiser makes one pointer of the two that this loads.
int pushed_packet(struct sk_buff *skb)
{
	if (skb->data[0] & 1)
		*(unsigned char *)skb_push(skb, 1) = 0;
	return first_byte(skb->data);
}

// IR-LABEL: define {{.*}} @shared_local(
// IR: call void @__lockgap_new(
int shared_local(struct nic *nic)
{
	int result;

	// SITES: write nic.result 8 in shared_local:[[#@LINE+1]]
	nic->result = &result;
	msleep(1);
	// SITES: read {{.*}}result 4 {{.*}}in shared_local:[[#@LINE+1]]
	return result;
}

// SITES: read nic.flags 4 (repeated used) in repeat:[[#@LINE+1]]
int repeat(struct nic *nic) { return nic->flags * nic->flags; }

// SITES: write nic.count 4 (counts) in increment:[[#@LINE+1]]
void increment(struct nic *nic) { nic->count++; }

// The call may have changed the locks.
int repeat_after_call(struct nic *nic)
{
	// SITES: read nic.flags 4 (used) in repeat_after_call:[[#@LINE+1]]
	int before = nic->flags;

	msleep(1);
	// SITES: read nic.flags 4 (used) in repeat_after_call:[[#@LINE+1]]
	return nic->flags - before;
}
