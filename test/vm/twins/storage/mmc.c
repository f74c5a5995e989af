// SPDX-License-Identifier: MIT OR GPL-2.0
/* An MMC host gets nothing else to do between a request and mmc_request_done(). */
#include <linux/device.h>
#include <linux/mmc/host.h>

#include "../harness.h"

struct slot {
	spinlock_t lock;
	struct device *parent;
	struct mmc_host *host;
	struct work_struct work;
	struct mmc_request *safe_request;
	int racy_after_done, safe_until_done;
};

static struct slot *slot_of(struct mmc_host *host)
{
	return *(struct slot **)mmc_priv(host);
}

static void slot_request(struct mmc_host *host, struct mmc_request *request)
{
	struct slot *s = slot_of(host);

	s->safe_until_done++;
	s->safe_request = request;
	schedule_work(&s->work);
}

static void slot_complete(struct work_struct *work)
{
	struct slot *s = container_of(work, struct slot, work);

	locked(s)
		s->safe_until_done++;
	mmc_request_done(s->host, s->safe_request);
	locked(s)
		s->racy_after_done++;
}

static void slot_set_ios(struct mmc_host *host, struct mmc_ios *ios)
{
	struct slot *s = slot_of(host);

	s->racy_after_done++;
	s->safe_until_done++;
}

static const struct mmc_host_ops slot_ops = { .request = slot_request, .set_ios = slot_set_ios };

static int slot_setup(struct slot *s)
{
	int error = -ENOMEM;

	INIT_WORK(&s->work, slot_complete);
	s->parent = __root_device_register("twin_mmc", NULL);
	if (IS_ERR(s->parent))
		return PTR_ERR(s->parent);
	s->host = mmc_alloc_host(sizeof(s), s->parent);
	if (!s->host)
		goto remove_parent;
	*(struct slot **)mmc_priv(s->host) = s;
	s->host->ops = &slot_ops;
	s->host->f_min = 400000;
	s->host->f_max = 400000;
	s->host->ocr_avail = MMC_VDD_32_33;
	s->host->caps2 = MMC_CAP2_NO_SDIO | MMC_CAP2_NO_SD | MMC_CAP2_NO_MMC;
	error = mmc_add_host(s->host);
	if (!error)
		return 0;
	mmc_free_host(s->host);
remove_parent:
	root_device_unregister(s->parent);
	return error;
}

static void slot_teardown(struct slot *s)
{
	mmc_remove_host(s->host);
	flush_work(&s->work);
	mmc_free_host(s->host);
	root_device_unregister(s->parent);
}

/* The core powers the slot, sends a reset, finds no kind of card to try, and powers it off. */
static void look_for_card(struct slot *s)
{
	mmc_detect_change(s->host, 0);
}

const struct twin mmc_twins[] = {
	TWIN(slot, slot_setup, look_for_card, NULL, slot_teardown),
	{}
};
