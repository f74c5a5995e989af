// Concurrency Kit.
// tso ring: clean
// pso ring: assertion
// tso queue-lock: clean
// tso epoch: clean
// tso no-grace-period: assertion
// tso hazard: clean
// tso unfenced-hazard: assertion
#include <assert.h>
#include <ck_epoch.h>
#include <ck_hp.h>
#include <ck_ring.h>
#include <ck_spinlock.h>
#include <pthread.h>
#include <string.h>

static const char *mode;
static volatile long old = 1, new = 1, *current = &old, count;
static ck_ring_t ring;
static ck_ring_buffer_t slots[2];
static ck_spinlock_mcs_t queue_lock;
static ck_epoch_t epoch;
static ck_epoch_record_t epoch_records[2];
static ck_hp_t hazards;
static ck_hp_record_t hazard_records[2];
static void *hazard_pointers[2];

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void retire(void *item)
{
	*(volatile long *)item = 0;
}

static void count_under_lock(void)
{
	ck_spinlock_mcs_context_t node;

	ck_spinlock_mcs_lock(&queue_lock, &node);
	count++;
	ck_spinlock_mcs_unlock(&queue_lock, &node);
}

static void *consume(void *unused)
{
	volatile long *item;

	if (is("ring")) {
		for (long expected = 1; expected <= 3; expected++) {
			while (!ck_ring_dequeue_spsc(&ring, slots, &item))
				ck_pr_stall();
			assert((long)item == expected);
		}
	} else if (is("queue-lock")) {
		count_under_lock();
	} else if (strstr(mode, "hazard")) {
		do {
			item = ck_pr_load_ptr(&current);
			(is("hazard") ? ck_hp_set_fence : ck_hp_set)(&hazard_records[1], 0, (void *)item);
		} while (item != ck_pr_load_ptr(&current));
		assert(*item);
		ck_hp_set(&hazard_records[1], 0, 0);
	} else {
		ck_epoch_begin(&epoch_records[1], 0);
		item = ck_pr_load_ptr(&current);
		assert(*item);
		ck_epoch_end(&epoch_records[1], 0);
	}
	return unused;
}

int main(int argc, char **argv)
{
	static ck_hp_hazard_t hazard;
	pthread_t thread;

	mode = argv[argc - 1];
	ck_ring_init(&ring, 2);
	ck_epoch_init(&epoch);
	ck_hp_init(&hazards, 1, 1, retire);
	for (int i = 0; i < 2; i++) {
		ck_epoch_register(&epoch, &epoch_records[i], 0);
		ck_hp_register(&hazards, &hazard_records[i], &hazard_pointers[i]);
	}
	pthread_create(&thread, 0, consume, 0);
	if (is("ring")) {
		for (long item = 1; item <= 3; item++)
			while (!ck_ring_enqueue_spsc(&ring, slots, (void *)item))
				ck_pr_stall();
	} else if (is("queue-lock")) {
		count_under_lock();
	} else {
		ck_pr_fas_ptr(&current, (void *)&new);
		if (strstr(mode, "hazard")) {
			ck_hp_free(&hazard_records[0], &hazard, (void *)&old, (void *)&old);
		} else {
			if (is("epoch"))
				ck_epoch_synchronize(&epoch_records[0]);
			retire((void *)&old);
		}
	}
	pthread_join(thread, 0);
	assert(!is("queue-lock") || count == 2);
}
