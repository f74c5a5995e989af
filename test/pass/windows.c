#include <linux/kernel.h>

struct flow { int seen, count; };
int total;

// Behind the gate, both addresses are hashed from one product.
// IR-LABEL: define {{.*}} @update(
// IR: mul i32 %{{[0-9]+}}, -1640531535
// IR-NOT: mul i32
// IR: call i32 @llvm.umin.i32(
// IR: icmp ule i32
// IR-COUNT-2: call void @__lockgap_access(
void update(struct flow *flow, int now)
{
	// SITES: write flow.seen 4 in update:[[#@LINE+1]]
	flow->seen = now;
	// SITES: write flow.count 4 (counts) in update:[[#@LINE+1]]
	flow->count++;
}

// A global has one address, and so needs no window.
// IR-LABEL: define {{.*}} @count(
// IR-NOT: mul i32
// IR: call void @__lockgap_access(
// SITES: write total 4 (counts) in count:[[#@LINE+1]]
void count(void) { total++; }
