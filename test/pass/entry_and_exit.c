#include <linux/kernel.h>

int counter;
static noinline void internal(void);
static noinline int pure(int value);

// SITES: function in exported:[[#@LINE+9]]
// IR-LABEL: define {{.*}} @exported(
// IR: [[CONTEXT:%[0-9]+]] = call ptr @__lockgap_enter_callback(
// IR: store ptr {{.*}}@lockgap.sites
// IR-NEXT: call {{.*}} @internal()
// IR: call void @__lockgap_exit(ptr [[CONTEXT]])
// IR-NEXT: ret
// IR-NOT: ret i32
// IR: {{^}}}
int exported(int value)
{
	// SITES: call in exported:[[#@LINE+1]]
	internal();
	return pure(value);
}

// The core cannot call it, so it gets the cheaper hook.
// IR-LABEL: define {{.*}} @internal(
// IR: call ptr @__lockgap_enter(
// IR-NOT: @__lockgap_exit(
// IR: call void @__lockgap_left(
// SITES: function in internal:[[#@LINE+1]]
static noinline void internal(void)
{
	// SITES: write counter 4 (counts) in internal:[[#@LINE+1]]
	counter++;
}

// IR-LABEL: define {{.*}} @pure(
// IR-NOT: @__lockgap
// IR: ret
// SITES-NOT: function {{.*}}
static noinline int pure(int value)
{
	return value * 3;
}
