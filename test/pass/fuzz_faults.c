// FUZZ
#include <linux/files.h>

// SITES: fault allocate:kzalloc#1
// SITES: fault allocate:kzalloc#2
// SITES: fault tagged:kzalloc#1
// SITES: fault wait:wait_for_completion_timeout#1
// SITES: fault claim:request_irq#1

/* The runtime is shown the flags, and the call is left out if it is to fail. */
// IR-LABEL: @allocate(
// IR: [[FAILS:%.*]] = {{.*}}call i32 @__lockgap_fault(i32 {{.*}}, i32 %flags, i64 0)
// IR: icmp {{.*}} [[FAILS]], 0
// IR: br i1
// IR: store i8 1, ptr {{.*}}@__lockgap_edges
// IR: call {{.*}}@kzalloc
void *allocate(unsigned int flags)
{
	return kzalloc(8, flags) ?: kzalloc(4, 0);
}

#define WITH_TAG(call) (is_tagging ? (tag = 1, call) : call)
int is_tagging, tag;

/* What the source has once is one point. */
void *tagged(void)
{
	return WITH_TAG(kzalloc(8, 0));
}

/* One cannot fail while it may sleep. The other only has a name like an allocator's. */
// IR-LABEL: @never_fails(
// IR-NOT: @__lockgap_fault
void *never_fails(void *pool)
{
	return kmalloc_size_roundup(8) ? mempool_alloc(pool, 0) : pool;
}

/* It is made with no time to wait, so it still tells the truth about the event. */
// IR-LABEL: @wait(
// IR: call i32 @__lockgap_fault(i32 {{.*}}, i32 0, i64 %timeout)
// IR: [[LEFT:%.*]] = select i1 {{.*}}
// IR: call i64 @wait_for_completion_timeout(ptr {{.*}}, i64 {{.*}}[[LEFT]])
unsigned long wait(struct completion *completion, unsigned long timeout)
{
	return wait_for_completion_timeout(completion, timeout);
}

// IR-LABEL: @claim(
// IR: phi i32 {{.*}}-16
int claim(unsigned int irq)
{
	return request_irq(irq, 0);
}

// IR-LABEL: @compare(
// IR: load i8, ptr @__lockgap_surveying
// IR: call void @__lockgap_compare(i64 %a, i64 %b, i32 8)
int compare(unsigned long a, unsigned long b)
{
	return a == b;
}
