#include <linux/kernel.h>

struct ring { int head, tail; };
typedef struct { int low, high; } range_t;
struct nic {
	int flags;
	struct ring rx;
	struct { int speed, duplex; } link;
	struct { int first, second; };
	union { char byte; long word; } either;
	int table[8];
	struct ring queues[4];
	range_t range;
	int *buffer;
};

int debug_level;
struct ring global_ring;

// SITES: write nic.flags 4 in plain:[[#@LINE+1]]
void plain(struct nic *nic, int value) { nic->flags = value; }

// SITES: write ring.tail 4 in nested:[[#@LINE+1]]
void nested(struct nic *nic, int value) { nic->rx.tail = value; }

// SITES: write nic.link.duplex 4 in unnamed_type:[[#@LINE+1]]
void unnamed_type(struct nic *nic, int value) { nic->link.duplex = value; }

// SITES: write nic.second 4 in anonymous_member:[[#@LINE+1]]
void anonymous_member(struct nic *nic, int value) { nic->second = value; }

// SITES: write nic.either.word 8 in wide_union_member:[[#@LINE+1]]
void wide_union_member(struct nic *nic, long value) { nic->either.word = value; }

// SITES: write nic.either.byte 1 in narrow_union_member:[[#@LINE+1]]
void narrow_union_member(struct nic *nic, char value) { nic->either.byte = value; }

// SITES: write nic.table 4 in element:[[#@LINE+1]]
void element(struct nic *nic, int i) { nic->table[i] = i; }

// SITES: write ring.tail 4 in member_of_element:[[#@LINE+1]]
void member_of_element(struct nic *nic, int i) { nic->queues[i].tail = i; }

// SITES: write range_t.high 4 in typedef_name:[[#@LINE+1]]
void typedef_name(struct nic *nic, int value) { nic->range.high = value; }

// SITES: read nic.buffer 8 (dereferenced) in behind_pointer:[[#@LINE+2]]
// SITES: write nic.buffer[] 4 in behind_pointer:[[#@LINE+1]]
void behind_pointer(struct nic *nic, int i) { nic->buffer[i] = i; }

// SITES: write debug_level 4 in global:[[#@LINE+1]]
void global(int value) { debug_level = value; }

// SITES: write ring.tail 4 in member_of_global:[[#@LINE+1]]
void member_of_global(int value) { global_ring.tail = value; }

// SITES: write *out 4 from #0 (vague) in bare_pointer:[[#@LINE+1]]
void bare_pointer(int *out, int value) { *out = value; }

// SITES: write ring.head 4 (nearby) in unknown_offset:[[#@LINE+1]]
void unknown_offset(struct nic *nic, int offset) { *(int *)((char *)&nic->rx + offset) = offset; }

struct grouped { int first; char group_begins[0]; int table[4]; char tail[]; };

// SITES: read grouped.table 4 {{.*}}in after_marker:[[#@LINE+1]]
int after_marker(struct grouped *grouped) { return grouped->table[1]; }

// SITES: write grouped.table 16 {{.*}}in all_after_marker:[[#@LINE+1]]
void all_after_marker(struct grouped *grouped) { __builtin_memset(grouped->table, 0, 16); }

// SITES: read grouped.tail 1 {{.*}}in open_end:[[#@LINE+1]]
int open_end(struct grouped *grouped) { return grouped->tail[3]; }
