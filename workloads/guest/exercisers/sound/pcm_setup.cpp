#include "sound/pcm_setup.h"

#include "common/random.h"

#include <sound/asound.h>

#include <algorithm>
#include <array>
#include <climits>

namespace lockgap::guest {
namespace {

constexpr std::array formats{SNDRV_PCM_FORMAT_U8,     SNDRV_PCM_FORMAT_S16_LE,
                             SNDRV_PCM_FORMAT_S16_BE, SNDRV_PCM_FORMAT_S24_3LE,
                             SNDRV_PCM_FORMAT_S32_LE, SNDRV_PCM_FORMAT_FLOAT_LE};
constexpr std::array rates{8000U, 11025U, 16000U, 22050U, 32000U, 44100U, 48000U, 96000U};
constexpr std::array channelCounts{1U, 2U, 2U, 4U, 6U};

/// The configurations that are still possible. A wish that the driver refuses changes nothing.
class ConfigurationSpace {
public:
  explicit ConfigurationSpace(const Descriptor& pcm) : pcm_(pcm) {
    for (snd_mask& mask : space_.masks)
      std::ranges::fill(mask.bits, UINT_MAX);
    for (snd_interval& interval : space_.intervals)
      interval.max = UINT_MAX;
  }

  void wishFor(int parameter, int choice) {
    constexpr int wordBits = 32;
    snd_pcm_hw_params narrowed = space_;
    snd_mask& mask = narrowed.masks[parameter - SNDRV_PCM_HW_PARAM_FIRST_MASK];
    mask = {};
    mask.bits[choice / wordBits] = 1U << (choice % wordBits);
    adopt(narrowed);
  }

  void wishForRange(int parameter, unsigned lowest, unsigned highest) {
    snd_pcm_hw_params narrowed = space_;
    snd_interval& interval = narrowed.intervals[parameter - SNDRV_PCM_HW_PARAM_FIRST_INTERVAL];
    interval.min = std::max(interval.min, lowest);
    interval.max = std::min(interval.max, highest);
    adopt(narrowed);
  }

  /// The kernel settles whatever is still open.
  bool install() {
    space_.rmask = UINT_MAX;
    return pcm_.request(SNDRV_PCM_IOCTL_HW_PARAMS, &space_);
  }

  [[nodiscard]] unsigned value(int parameter) const {
    return space_.intervals[parameter - SNDRV_PCM_HW_PARAM_FIRST_INTERVAL].min;
  }

private:
  void adopt(snd_pcm_hw_params& narrowed) {
    narrowed.rmask = UINT_MAX;
    if (pcm_.request(SNDRV_PCM_IOCTL_HW_REFINE, &narrowed))
      space_ = narrowed;
  }

  const Descriptor& pcm_;
  snd_pcm_hw_params space_{};
};

} // namespace

std::optional<PcmLayout> configureAtRandom(const Descriptor& pcm) {
  const unsigned channels = randomChoice(channelCounts);
  const unsigned rate = randomChoice(rates);
  const unsigned periodMicroseconds = randomBetween(4'000U, 16'000U);

  ConfigurationSpace space(pcm);
  space.wishFor(SNDRV_PCM_HW_PARAM_ACCESS, SNDRV_PCM_ACCESS_RW_INTERLEAVED);
  space.wishFor(SNDRV_PCM_HW_PARAM_FORMAT, randomChoice(formats));
  space.wishForRange(SNDRV_PCM_HW_PARAM_CHANNELS, channels, channels);
  space.wishForRange(SNDRV_PCM_HW_PARAM_RATE, rate, UINT_MAX);
  space.wishForRange(SNDRV_PCM_HW_PARAM_PERIOD_TIME, periodMicroseconds, UINT_MAX);
  space.wishForRange(SNDRV_PCM_HW_PARAM_PERIODS, 2, randomBetween(2U, 8U));
  if (!space.install())
    return std::nullopt;
  return PcmLayout{.frameBytes = space.value(SNDRV_PCM_HW_PARAM_FRAME_BITS) / CHAR_BIT,
                   .bufferFrames = space.value(SNDRV_PCM_HW_PARAM_BUFFER_SIZE)};
}

} // namespace lockgap::guest
