// A helper that was not inlined sees a bare pointer, so each call says what it passes.
#include <linux/kernel.h>

struct nic { int flags, mtu; };

// SITES: write *out 4 from #1 (vague) in store:[[#@LINE+1]]
noinline void store(int value, int *out) { *out = value; }

// SITES: call passing #0 as #1 in forward:[[#@LINE+1]]
noinline void forward(int *out) { store(1, out); }

// SITES: call passing nic.mtu as #0 in reset:[[#@LINE+1]]
void reset(struct nic *nic) { forward(&nic->mtu); }
