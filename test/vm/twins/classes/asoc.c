// SPDX-License-Identifier: MIT OR GPL-2.0
/* ASoC sets up one stream of a card at a time, and holds a mutex around a component's registers. */
#include <linux/module.h>
#include <sound/soc.h>

#include "../harness.h"
#include "parent.h"

struct codec {
	spinlock_t lock;
	struct parent parent;
	struct snd_soc_card card;
	struct snd_soc_component *component;
	int racy_after_pcm_unlock, safe_under_pcm_mutex, safe_between_streams;
	int racy_after_io_unlock, safe_under_io_mutex;
};

static const struct snd_pcm_hardware hardware = {
	.info = SNDRV_PCM_INFO_INTERLEAVED,
	.buffer_bytes_max = 4096,
	.period_bytes_min = 1024,
	.period_bytes_max = 1024,
	.periods_min = 4,
	.periods_max = 4,
};

static struct codec *codec_of(struct snd_soc_component *component)
{
	return container_of(component->card, struct codec, card);
}

static int codec_open(struct snd_soc_component *component, struct snd_pcm_substream *substream)
{
	codec_of(component)->safe_between_streams++;
	return snd_soc_set_runtime_hwparams(substream, &hardware);
}

static int codec_startup(struct snd_pcm_substream *substream, struct snd_soc_dai *dai)
{
	struct codec *s = codec_of(dai->component);

	locked(s) {
		s->racy_after_pcm_unlock++;
		s->safe_under_pcm_mutex++;
		s->safe_between_streams++;
	}
	return 0;
}

static int codec_write(struct snd_soc_component *component, unsigned int reg, unsigned int value)
{
	codec_of(component)->racy_after_io_unlock++;
	codec_of(component)->safe_under_io_mutex++;
	return 0;
}

static const struct snd_soc_component_driver codec_driver = {
	/* Or the card would hold off the unloading. */
	.module_get_upon_open = true,
	.open = codec_open,
	.write = codec_write,
};

static const struct snd_soc_dai_ops codec_dai_ops = { .startup = codec_startup };

#define STREAM(name) {			\
	.stream_name = name,		\
	.formats = SNDRV_PCM_FMTBIT_U8,	\
	.rates = SNDRV_PCM_RATE_8000,	\
	.channels_min = 1,		\
	.channels_max = 1,		\
}

static struct snd_soc_dai_driver codec_dai = {
	.name = "twin_dai",
	.ops = &codec_dai_ops,
	.playback = STREAM("Twin Playback"),
	.capture = STREAM("Twin Capture"),
};

SND_SOC_DAILINK_DEFS(twin, DAILINK_COMP_ARRAY(COMP_CPU("twin_dai")),
		     DAILINK_COMP_ARRAY(COMP_DUMMY()),
		     DAILINK_COMP_ARRAY(COMP_PLATFORM("twin_codec")));

static struct snd_soc_dai_link codec_link = {
	.name = "Twin",
	.stream_name = "Twin",
	SND_SOC_DAILINK_REG(twin),
};

static int codec_setup(struct codec *s)
{
	int error = parent_add(&s->parent, "twin_codec");

	if (error)
		return error;
	s->card.name = "Twin";
	s->card.owner = THIS_MODULE;
	s->card.dev = s->parent.dev;
	s->card.dai_link = &codec_link;
	s->card.num_links = 1;
	error = devm_snd_soc_register_component(s->parent.dev, &codec_driver, &codec_dai, 1) ?:
		snd_soc_register_card(&s->card);
	if (error)
		parent_remove(&s->parent);
	else
		s->component = snd_soc_lookup_component(s->parent.dev, NULL);
	return error;
}

static void codec_teardown(struct codec *s)
{
	snd_soc_unregister_card(&s->card);
	parent_remove(&s->parent);
}

static void write_register(struct codec *s)
{
	snd_soc_component_write(s->component, 0, 0);
}

static void take_codec_locks(struct codec *s)
{
	scoped_guard(mutex, &s->card.pcm_mutex)
		s->safe_under_pcm_mutex++;
	s->racy_after_pcm_unlock++;

	scoped_guard(mutex, &s->component->io_mutex)
		s->safe_under_io_mutex++;
	s->racy_after_io_unlock++;
}

const struct twin asoc_twins[] = {
	TWIN(codec, codec_setup, write_register, take_codec_locks, codec_teardown),
	{}
};
