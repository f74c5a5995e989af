/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The log's writer: it alone moves records from the queues to the log. */
#ifndef LOCKGAP_WRITER_H
#define LOCKGAP_WRITER_H

#include <linux/types.h>

int lg_writer_init(void);
int lg_writer_start(void);
/* Wakes the writer if the hooks have left something for it. */
void lg_writer_tick(void);
/* Writes what is left, and closes the log. What happens later is not written. */
void lg_writer_close(void);
/* Closes the log too, if it is still open. */
void lg_writer_stop(void);
/* May sleep. */
void lg_write_module(const char *name, const char *directory, u64 build_id, u32 first_site);

#endif
