/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The filter: each distinct fact gets an id and is queued for the log once. */
#ifndef LOCKGAP_FACTS_H
#define LOCKGAP_FACTS_H

#include "base.h"

int lg_facts_init(void);
/* The fact's id, or 0 if it was dropped. */
u32 lg_fact(enum lockgap_fact_kind kind, u64 key);
bool lg_fact_is_known(enum lockgap_fact_kind kind, u64 key);
u64 lg_fact_key(enum lockgap_fact_kind kind, u32 id);
/* For the recording thread: moves up to @most queued facts to @facts. */
size_t lg_facts_drain(struct lockgap_fact *facts, size_t most);

#endif
