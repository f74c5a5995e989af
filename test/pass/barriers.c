// On x86 these compile to nothing, so the hooks come from the overlay of asm/barrier.h.
#include <linux/kernel.h>

struct ring { int data, ready; };

// IR-LABEL: define {{.*}} @publish(
// IR: call void @__lockgap_access(
// IR: call void @__lockgap_release(
// IR: store volatile i32 1
void publish(struct ring *ring)
{
	// SITES: write ring.data 4 (stores_7) in publish:[[#@LINE+1]]
	ring->data = 7;
	// SITES: write ring.ready 4 (marked stores_1) in publish:[[#@LINE+1]]
	smp_store_release(&ring->ready, 1);
}

// IR-LABEL: define {{.*}} @consume(
// IR: load volatile i32
// IR: call void @__lockgap_acquire(
// SITES: read ring.ready 4 (marked used) in consume:[[#@LINE+1]]
int consume(struct ring *ring) { return smp_load_acquire(&ring->ready); }

// IR-LABEL: define {{.*}} @fences(
// IR: call void @__lockgap_release_fence(
// IR: call void @__lockgap_acquire_fence(
void fences(void)
{
	smp_wmb();
	smp_rmb();
}
