// A function that has no rule may start or end the request that it is given.
#include <linux/kernel.h>

struct mmc_request { int tag; };
struct report { int tag; };

void start_somehow(int flags, struct mmc_request *request);
void describe(const struct mmc_request *request, struct report *report);

// IR-LABEL: define {{.*}} @issue(
// IR: call void @__lockgap_access(
// IR: call void @__lockgap_release(
// IR: call void @start_somehow(
void issue(struct mmc_request *request)
{
	// SITES: write mmc_request.tag 4 (stores_7) in issue:[[#@LINE+1]]
	request->tag = 7;
	start_somehow(0, request);
}

// IR-LABEL: define {{.*}} @look(
// IR-NOT: @__lockgap_release(
// IR: ret void
void look(struct mmc_request *request, struct report *report)
{
	describe(request, report);
}
