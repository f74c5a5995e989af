// The kernel does not build unless the optimiser can still prove such conditions false.
#include <linux/kernel.h>

#ifdef CONFIG_CC_HAS_NAMED_AS
#error "clang-config.h must take this back"
#endif

struct field { int shift, width; };
struct nic { int flags; };

static inline int mask_of(const struct field *field)
{
	BUILD_BUG_ON(!__builtin_constant_p(field->width));
	BUILD_BUG_ON(field->shift + field->width > 32);
	return ((1 << field->width) - 1) << field->shift;
}

// IR-NOT: @build_bug
// IR-LABEL: define {{.*}} @through_a_local(
// IR-NOT: @build_bug
// IR: ret i32 48
int through_a_local(void)
{
	struct field field;

	field.shift = 4;
	field.width = 2;
	return mask_of(&field);
}

// IR-LABEL: define {{.*}} @through_memory(
// IR-NOT: @build_bug
void through_memory(struct nic *nic)
{
	// SITES: write nic.flags 4 {{.*}}in through_memory:[[#@LINE+1]]
	nic->flags = 3;
	BUILD_BUG_ON(nic->flags != 3);
}
