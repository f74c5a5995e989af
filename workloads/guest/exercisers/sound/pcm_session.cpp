#include "sound/pcm_session.h"

#include "common/random.h"
#include "sound/pcm_setup.h"

#include <sound/asound.h>

#include <chrono>
#include <thread>
#include <vector>

namespace lockgap::guest {
namespace {

void letPeriodsElapse() {
  std::this_thread::sleep_for(std::chrono::milliseconds(randomBetween(3, 15)));
}

/// A configured substream.
class Stream {
public:
  Stream(const Descriptor& pcm, PcmLayout layout, bool output)
      : pcm_(pcm), layout_(layout), output_(output),
        samples_(layout.frameBytes * layout.bufferFrames) {}

  /// Runs from prepare to stop, and returns the bytes by which the device advanced.
  std::size_t run() {
    if (!pcm_.request(SNDRV_PCM_IOCTL_PREPARE))
      return 0;
    const snd_pcm_uframes_t start = devicePosition();
    transfer();
    pcm_.request(SNDRV_PCM_IOCTL_START);
    for (int steps = randomBetween(1, 5); steps > 0; --steps) {
      letPeriodsElapse();
      transfer();
      interfere();
    }
    const snd_pcm_uframes_t end = devicePosition();
    stop();
    return end > start ? (end - start) * layout_.frameBytes : 0;
  }

private:
  void transfer() {
    snd_xferi frames{.result = 0, .buf = samples_.data(), .frames = layout_.bufferFrames};
    pcm_.request(output_ ? SNDRV_PCM_IOCTL_WRITEI_FRAMES : SNDRV_PCM_IOCTL_READI_FRAMES, &frames);
  }

  void interfere() const {
    snd_pcm_uframes_t frames = layout_.bufferFrames / 4;
    switch (randomBetween(0, 4)) {
    case 0:
      pcm_.request(SNDRV_PCM_IOCTL_PAUSE, 1L);
      letPeriodsElapse();
      pcm_.request(SNDRV_PCM_IOCTL_PAUSE, 0L);
      break;
    case 1:
      pcm_.request(oneIn(2) ? SNDRV_PCM_IOCTL_REWIND : SNDRV_PCM_IOCTL_FORWARD, &frames);
      break;
    case 2:
      pcm_.request(SNDRV_PCM_IOCTL_DELAY, &frames);
      break;
    case 3: {
      snd_pcm_channel_info channel{};
      pcm_.request(SNDRV_PCM_IOCTL_CHANNEL_INFO, &channel);
      break;
    }
    default:
      pcm_.request(SNDRV_PCM_IOCTL_HWSYNC);
    }
  }

  void stop() const {
    // Sometimes none of them: closing a running stream is a path of its own.
    switch (randomBetween(0, 4)) {
    case 0:
      pcm_.request(SNDRV_PCM_IOCTL_DRAIN);
      break;
    case 1:
      pcm_.request(SNDRV_PCM_IOCTL_XRUN);
      break;
    case 2:
      pcm_.request(SNDRV_PCM_IOCTL_RESET);
      break;
    case 3:
      pcm_.request(SNDRV_PCM_IOCTL_DROP);
      break;
    default:
      break;
    }
  }

  [[nodiscard]] snd_pcm_uframes_t devicePosition() const {
    snd_pcm_status status{};
    pcm_.request(SNDRV_PCM_IOCTL_STATUS, &status);
    return status.hw_ptr;
  }

  const Descriptor& pcm_;
  PcmLayout layout_;
  bool output_;
  std::vector<char> samples_;
};

} // namespace

std::size_t runPcmSession(const Card& card, const Substream& substream) {
  const Descriptor pcm = card.openPcm(substream);
  if (!pcm.valid())
    return 0;
  std::size_t bytes = 0;
  while (const std::optional<PcmLayout> layout = configureAtRandom(pcm)) {
    bytes += Stream(pcm, *layout, substream.output).run();
    if (!oneIn(4))
      break;
    pcm.request(SNDRV_PCM_IOCTL_DROP);
    pcm.request(SNDRV_PCM_IOCTL_HW_FREE);
  }
  return bytes;
}

} // namespace lockgap::guest
