// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin netdev_twins[];
extern const struct twin socket_twins[];
extern const struct twin sound_twins[];
extern const struct twin driver_model_twins[];
extern const struct twin registration_twins[];
extern const struct twin wifi_twins[];
extern const struct twin video_twins[];

const struct twin *const twin_topics[] = {
	netdev_twins,
	socket_twins,
	sound_twins,
	driver_model_twins,
	registration_twins,
	wifi_twins,
	video_twins,
	NULL
};
