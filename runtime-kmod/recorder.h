/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The recording thread: it alone moves facts from the queues to the log. */
#ifndef LOCKGAP_RECORDER_H
#define LOCKGAP_RECORDER_H

#include <linux/types.h>

int lg_recorder_start(void);
/* Writes what is left, and closes the log. */
void lg_recorder_stop(void);
/* May sleep. */
void lg_record_module(const char *name, const char *directory, u64 build_id, u32 first_site);

#endif
