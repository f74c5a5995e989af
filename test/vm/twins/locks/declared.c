// SPDX-License-Identifier: MIT OR GPL-2.0
/* Races that the author declared or that no lock is involved in, beside undeclared ones. */
#include <linux/netdevice.h>
#include <linux/u64_stats_sync.h>

#include "../harness.h"

struct annotated {
	spinlock_t lock;
	int hidden_data_race, racy_beside_data_race;
	int hidden_marked, racy_plain_read, racy_plain_write;
	int hidden_lockless;
};

static void write_annotated(struct annotated *s)
{
	locked(s) {
		s->hidden_data_race++;
		s->racy_beside_data_race++;
		WRITE_ONCE(s->hidden_marked, s->hidden_marked + 1);
		WRITE_ONCE(s->racy_plain_read, s->racy_plain_read + 1);
		s->racy_plain_write++;
	}
	s->hidden_lockless++;
}

static void read_annotated(struct annotated *s)
{
	consume(data_race(s->hidden_data_race) + s->racy_beside_data_race);
	consume(READ_ONCE(s->hidden_marked));
	consume(s->racy_plain_read);
	consume(READ_ONCE(s->racy_plain_write));
	consume(s->hidden_lockless);
}

struct counters {
	spinlock_t lock;
	struct u64_stats_sync syncp;
	u64 hidden_packets, racy_outside_section;
	struct net_device_stats core;
};

static int counters_setup(struct counters *s)
{
	u64_stats_init(&s->syncp);
	return 0;
}

static void count_packet(struct counters *s)
{
	locked(s) {
		u64_stats_update_begin(&s->syncp);
		s->hidden_packets++;
		u64_stats_update_end(&s->syncp);
		s->racy_outside_section++;
		s->core.rx_packets++;
	}
}

static void fetch_counters(struct counters *s)
{
	unsigned int start;
	u64 packets;

	do {
		start = u64_stats_fetch_begin(&s->syncp);
		packets = s->hidden_packets;
	} while (u64_stats_fetch_retry(&s->syncp, start));
	consume(packets);
	consume(s->racy_outside_section);
	consume(s->core.rx_packets);
}

const struct twin declared_twins[] = {
	TWIN(annotated, NULL, write_annotated, read_annotated, NULL),
	RARE_TWIN(counters, counters_setup, count_packet, fetch_counters, NULL),
	{}
};
