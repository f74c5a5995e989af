/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Races that are rare among many objects or many accesses. Only members called racy* have one. */
#ifndef CROWDED_H
#define CROWDED_H

/* Repeats @step in a thread of its own until the module goes. On any CPU if @cpu is negative. */
int keep_running(void (*step)(void *data), void *data, int cpu);

int start_flows(void);
void free_flows(void);
int start_ring(void);
int start_queues(void);
void stop_queues(void);

#endif
