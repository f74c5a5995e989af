// SPDX-License-Identifier: MIT OR GPL-2.0
/* Device-mapper's copying service passes a context on to its callback. */
#include <linux/dm-kcopyd.h>

#include "../harness.h"

struct copier {
	spinlock_t lock;
	struct dm_kcopyd_client *client;
	struct completion done;
	int racy_after_submit, safe_before_submit;
};

static int copier_setup(struct copier *s)
{
	init_completion(&s->done);
	s->client = dm_kcopyd_client_create(NULL);
	return PTR_ERR_OR_ZERO(s->client);
}

static void copier_teardown(struct copier *s)
{
	dm_kcopyd_client_destroy(s->client);
}

static void copy_done(int read_error, unsigned long write_errors, void *context)
{
	struct copier *s = context;

	consume(s->racy_after_submit);
	consume(s->safe_before_submit);
	complete(&s->done);
}

/* A copy of nothing needs no disk. */
static void copy_nothing(struct copier *s)
{
	struct dm_io_region nowhere = {};

	locked(s)
		s->safe_before_submit++;
	dm_kcopyd_copy(s->client, &nowhere, 0, &nowhere, 0, copy_done, s);
	locked(s)
		s->racy_after_submit++;
	wait_for_completion(&s->done);
}

const struct twin kcopyd_twins[] = {
	TWIN(copier, copier_setup, copy_nothing, NULL, copier_teardown),
	{}
};
