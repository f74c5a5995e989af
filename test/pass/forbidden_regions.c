// objtool allows no calls in these places.
#include <linux/kernel.h>

struct nic { int flags, before, after; };

// IR-LABEL: define {{.*}} @entry_code(
// IR-NOT: @__lockgap
// IR: ret
noinstr void entry_code(struct nic *nic) { nic->flags = 1; }

// IR-LABEL: define {{.*}} @user_access(
// IR: asm sideeffect "stac"
// IR-NOT: @__lockgap
// IR: asm sideeffect "clac"
void user_access(struct nic *nic, int *user)
{
	// SITES: write nic.before 4 (stores_1) in user_access:[[#@LINE+1]]
	nic->before = 1;
	stac();
	if (nic->flags)
		*user = 1;
	clac();
	// SITES: write nic.after 4 (stores_1) in user_access:[[#@LINE+1]]
	nic->after = 1;
}
