/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The filter: each distinct record gets an id and is queued for the log once. */
#ifndef LOCKGAP_RECORDS_H
#define LOCKGAP_RECORDS_H

#include "../tables/base.h"
#include "counters.h"

#define LG_SYMBOL_BITS 12

int lg_records_init(void);
/* The record's id, or 0 if it was dropped. */
u32 lg_record(enum lockgap_record_kind kind, u64 key);
u64 lg_record_key(enum lockgap_record_kind kind, u32 id);
/* Counts, and names the function in which it happened. @function_id may be 0. */
void lg_meet_limit(enum lg_counter counter, u32 function_id);
/* True if something was queued or dropped since the last call. */
bool lg_records_take_news(void);
/* For the log's writer: moves up to @most queued records to @records. */
size_t lg_records_drain(struct lockgap_record *records, size_t most);

#endif
