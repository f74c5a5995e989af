/* SPDX-License-Identifier: MIT */
#include "patterns.h"

struct sensor;

/* It has an operation of its own. */
struct pointer {
	spinlock_t lock;
	void (*decode)(struct pointer *s);
	int hidden_in_other_protocol, racy_in_own_protocol, racy_in_core;
};

struct sensor_ops {
	void (*start)(struct sensor *s);
};

/* It points to a table of them. */
struct sensor {
	spinlock_t lock;
	const struct sensor_ops *ops;
	int hidden_in_other_chip;
};

/* Each of its commands is in a table, and all of them serve it. */
struct host {
	spinlock_t lock;
	int racy_in_other_command;
};

struct command {
	void (*run)(struct host *s);
};

void first_command(struct host *s);
void second_command(struct host *s);
