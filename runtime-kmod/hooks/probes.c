// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "probes.h"

static void match(struct tracepoint *tracepoint, void *data)
{
	struct lg_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name) &&
	    !tracepoint_probe_register(tracepoint, probe->function, NULL))
		probe->tracepoint = tracepoint;
}

bool lg_probe_attach(struct lg_probe *probe)
{
	for_each_kernel_tracepoint(match, probe);
	return probe->tracepoint;
}

void lg_probe_detach(struct lg_probe *probe)
{
	if (probe->tracepoint)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	probe->tracepoint = NULL;
}
