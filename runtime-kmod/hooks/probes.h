/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Attaching to the core's tracepoints, which it does not export. */
#ifndef LOCKGAP_PROBES_H
#define LOCKGAP_PROBES_H

struct lg_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;	/* set while it is attached */
};

/* False if the kernel has no such tracepoint. */
bool lg_probe_attach(struct lg_probe *probe);
/* Its function may still be running: see tracepoint_synchronize_unregister(). */
void lg_probe_detach(struct lg_probe *probe);

#endif
