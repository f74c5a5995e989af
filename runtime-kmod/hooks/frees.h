/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The core frees much that a driver touched, so its tracepoints end those lifetimes. */
#ifndef LOCKGAP_FREES_H
#define LOCKGAP_FREES_H

int lg_frees_start(void);
void lg_frees_stop(void);

#endif
