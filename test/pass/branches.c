// The optimiser merges these two stores, and a merged store has no line.
struct nic { int flags; };

void set_or_clear(struct nic *nic, int on)
{
	if (on)
		// SITES-DAG: write nic.flags 4 (mask_4 sets_bits) in set_or_clear:[[#@LINE+1]]
		nic->flags |= 4;
	else
		// SITES-DAG: write nic.flags 4 (mask_-5 sets_bits) in set_or_clear:[[#@LINE+1]]
		nic->flags &= ~4;
}
