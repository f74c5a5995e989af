/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* /sys/kernel/debug/lockgap: the counters, and the plan of what to confirm. */
#ifndef LOCKGAP_DEBUGFS_H
#define LOCKGAP_DEBUGFS_H

void lg_debugfs_start(void);
void lg_debugfs_stop(void);

#endif
