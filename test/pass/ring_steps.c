#include <linux/kernel.h>

struct slot { int data, ready; };

void produce(struct slot *slot, int data, int ready)
{
	// SITES: write slot.data 4 in produce:[[#@LINE+1]]
	slot->data = data;
	smp_wmb();
	// SITES: write slot.ready 4 (passes_slot) in produce:[[#@LINE+1]]
	slot->ready = ready;
}

int consume(struct slot *slot)
{
	// SITES: read slot.ready 4 (decides passes_slot) in consume:[[#@LINE+1]]
	if (!slot->ready)
		return 0;
	smp_rmb();
	// SITES: read slot.data 4 (used) in consume:[[#@LINE+1]]
	return slot->data;
}
