// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin usb_twins[];
extern const struct twin virtio_twins[];
extern const struct twin block_twins[];
extern const struct twin scsi_twins[];
extern const struct twin mmc_twins[];
extern const struct twin kcopyd_twins[];

const struct twin *const twin_topics[] = {
	usb_twins,
	virtio_twins,
	block_twins,
	scsi_twins,
	mmc_twins,
	kcopyd_twins,
	NULL
};
