// On arm64, atomic operations, store-release and load-acquire are all assembly.
// TARGET: aarch64-linux-gnu
struct counts { int added, fetched, ready, local; };

// IR-LABEL: define {{.*}} @add(
// IR-NOT: __lockgap_release
// IR: stadd
void add(struct counts *counts)
{
	// SITES: write counts.added 4 (marked updates) in add:[[#@LINE+1]]
	asm volatile(".arch_extension lse\n\tstadd\t%w1, %0" : "+Q"(counts->added) : "r"(1));
}

// IR-LABEL: define {{.*}} @fetch_add(
// IR: call void @__lockgap_release(
// IR: stlxr
// IR: call void @__lockgap_acquire(
int fetch_add(struct counts *counts)
{
	int old, failed;

	// SITES: write counts.fetched 4 (marked updates used) in fetch_add:[[#@LINE+1]]
	asm volatile("ldxr %w0, %2\nstlxr %w1, %w0, %2" : "=&r"(old), "=&r"(failed), "+Q"(counts->fetched));
	return old;
}

int acquire(struct counts *counts)
{
	int ready;

	// SITES: read counts.ready 4 (marked used) in acquire:[[#@LINE+1]]
	asm volatile("ldar %w0, %1" : "=r"(ready) : "Q"(counts->ready) : "memory");
	return ready;
}

void __percpu_add_case_32(struct counts *counts)
{
	asm volatile(".arch_extension lse\n\tstadd\t%w1, %0" : "+Q"(counts->local) : "r"(1));
}
