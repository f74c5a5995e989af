// SPDX-License-Identifier: MIT OR GPL-2.0
/* ALSA's stream lock and control lock. */
#include <linux/device.h>
#include <linux/module.h>
#include <sound/control.h>
#include <sound/core.h>
#include <sound/pcm.h>

#include "../harness.h"

struct chip {
	struct mutex lock;
	struct device *parent;
	struct snd_card *card;
	struct snd_pcm_substream *substream;
	bool is_running;
	snd_pcm_uframes_t safe_position;
	int racy_after_stream_unlock, safe_trigger_and_pointer, safe_while_stopped;
	int racy_after_control_unlock, racy_written_in_get, safe_volume;
};

static const struct snd_pcm_hardware hardware = {
	.info = SNDRV_PCM_INFO_INTERLEAVED,
	.formats = SNDRV_PCM_FMTBIT_U8,
	.rates = SNDRV_PCM_RATE_8000,
	.rate_min = 8000,
	.rate_max = 8000,
	.channels_min = 1,
	.channels_max = 1,
	.buffer_bytes_max = 4096,
	.period_bytes_min = 1024,
	.period_bytes_max = 1024,
	.periods_min = 4,
	.periods_max = 4,
};

static int chip_open(struct snd_pcm_substream *substream)
{
	struct chip *s = snd_pcm_substream_chip(substream);

	substream->runtime->hw = hardware;
	guard(mutex)(&s->lock);
	s->substream = substream;
	return 0;
}

static int chip_close(struct snd_pcm_substream *substream)
{
	struct chip *s = snd_pcm_substream_chip(substream);

	guard(mutex)(&s->lock);
	s->substream = NULL;
	return 0;
}

static int chip_prepare(struct snd_pcm_substream *substream)
{
	struct chip *s = snd_pcm_substream_chip(substream);

	s->safe_while_stopped = 0;
	return 0;
}

static int chip_trigger(struct snd_pcm_substream *substream, int command)
{
	struct chip *s = snd_pcm_substream_chip(substream);

	s->is_running = command == SNDRV_PCM_TRIGGER_START;
	s->safe_position = 0;
	s->safe_while_stopped++;
	s->safe_trigger_and_pointer++;
	return 0;
}

static snd_pcm_uframes_t chip_pointer(struct snd_pcm_substream *substream)
{
	struct chip *s = snd_pcm_substream_chip(substream);

	s->safe_trigger_and_pointer++;
	s->racy_after_stream_unlock++;
	return s->safe_position;
}

static const struct snd_pcm_ops chip_ops = {
	.open = chip_open,
	.close = chip_close,
	.prepare = chip_prepare,
	.trigger = chip_trigger,
	.pointer = chip_pointer,
};

/* The core holds its lock for reading here, and for writing in volume_put(). */
static int volume_get(struct snd_kcontrol *control, struct snd_ctl_elem_value *value)
{
	struct chip *s = snd_kcontrol_chip(control);

	s->racy_written_in_get++;
	value->value.integer.value[0] = s->safe_volume;
	return 0;
}

static int volume_put(struct snd_kcontrol *control, struct snd_ctl_elem_value *value)
{
	struct chip *s = snd_kcontrol_chip(control);

	s->racy_after_control_unlock++;
	s->safe_volume = !!value->value.integer.value[0];
	return 1;
}

static const struct snd_kcontrol_new volume_control = {
	.iface = SNDRV_CTL_ELEM_IFACE_MIXER,
	.name = "Master Playback Switch",
	.info = snd_ctl_boolean_mono_info,
	.get = volume_get,
	.put = volume_put,
};

static int populate_card(struct chip *s)
{
	struct snd_pcm *pcm;
	int error = snd_pcm_new(s->card, "Twin", 0, 1, 0, &pcm);

	if (error)
		return error;
	pcm->private_data = s;
	snd_pcm_set_ops(pcm, SNDRV_PCM_STREAM_PLAYBACK, &chip_ops);
	snd_pcm_set_managed_buffer_all(pcm, SNDRV_DMA_TYPE_VMALLOC, NULL, 0, 0);
	return snd_ctl_add(s->card, snd_ctl_new1(&volume_control, s)) ?: snd_card_register(s->card);
}

static void chip_teardown(struct chip *s)
{
	if (s->card)
		snd_card_free(s->card);
	root_device_unregister(s->parent);
}

static int chip_setup(struct chip *s)
{
	int error;

	s->parent = __root_device_register("twin_sound", NULL);
	if (IS_ERR(s->parent))
		return PTR_ERR(s->parent);
	error = snd_card_new(s->parent, 0, "Twin", THIS_MODULE, 0, &s->card) ?: populate_card(s);
	if (error)
		chip_teardown(s);
	return error;
}

static void play_period(struct chip *s)
{
	guard(mutex)(&s->lock);
	if (!s->substream)
		return;
	snd_pcm_stream_lock_irq(s->substream);
	if (s->is_running)
		s->safe_position = (s->safe_position + hardware.period_bytes_max) %
				   hardware.buffer_bytes_max;
	snd_pcm_stream_unlock_irq(s->substream);
	s->racy_after_stream_unlock++;
	snd_pcm_period_elapsed(s->substream);
}

static void take_control_lock(struct chip *s)
{
	down_read(&s->card->controls_rwsem);
	consume(s->safe_volume);
	up_read(&s->card->controls_rwsem);
	consume(s->racy_after_control_unlock);
}

const struct twin sound_twins[] = {
	RARE_TWIN(chip, chip_setup, play_period, take_control_lock, chip_teardown),
	{}
};
