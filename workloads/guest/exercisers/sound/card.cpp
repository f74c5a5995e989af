#include "sound/card.h"

#include <sound/asound.h>

#include <stdexcept>
#include <utility>

namespace lockgap::guest {
namespace {

// PCM and MIDI number their directions alike.
constexpr int outputStream = SNDRV_PCM_STREAM_PLAYBACK;
constexpr int inputStream = SNDRV_PCM_STREAM_CAPTURE;
static_assert(outputStream == SNDRV_RAWMIDI_STREAM_OUTPUT);
static_assert(inputStream == SNDRV_RAWMIDI_STREAM_INPUT);

template <typename Info>
std::vector<Substream> listSubstreams(const Descriptor& control, unsigned long nextDeviceRequest,
                                      unsigned long infoRequest) {
  std::vector<Substream> substreams;
  for (int device = -1; control.request(nextDeviceRequest, &device) && device >= 0;)
    for (const int stream : {outputStream, inputStream}) {
      Info info{};
      info.device = static_cast<unsigned>(device);
      info.stream = stream;
      if (!control.request(infoRequest, &info))
        continue;
      for (int subdevice = 0; std::cmp_less(subdevice, info.subdevices_count); ++subdevice)
        substreams.push_back({device, subdevice, stream == outputStream});
    }
  return substreams;
}

} // namespace

Card::Card(std::string number)
    : number_(std::move(number)), control_(deviceNode("control"), O_RDWR | O_NONBLOCK) {
  if (!control_.valid())
    throw std::runtime_error("cannot open " + deviceNode("control"));
}

std::filesystem::path Card::sysfsDirectory() const {
  return "/sys/class/sound/card" + number_;
}

std::vector<Substream> Card::pcmSubstreams() const {
  return listSubstreams<snd_pcm_info>(control_, SNDRV_CTL_IOCTL_PCM_NEXT_DEVICE,
                                      SNDRV_CTL_IOCTL_PCM_INFO);
}

std::vector<Substream> Card::midiSubstreams() const {
  return listSubstreams<snd_rawmidi_info>(control_, SNDRV_CTL_IOCTL_RAWMIDI_NEXT_DEVICE,
                                          SNDRV_CTL_IOCTL_RAWMIDI_INFO);
}

Descriptor Card::openPcm(const Substream& substream) const {
  return openSubdevice(deviceNode("pcm") + 'D' + std::to_string(substream.device) +
                           (substream.output ? 'p' : 'c'),
                       SNDRV_CTL_IOCTL_PCM_PREFER_SUBDEVICE, substream);
}

Descriptor Card::openMidi(const Substream& substream) const {
  return openSubdevice(deviceNode("midi") + 'D' + std::to_string(substream.device),
                       SNDRV_CTL_IOCTL_RAWMIDI_PREFER_SUBDEVICE, substream);
}

std::string Card::deviceNode(const std::string& kind) const {
  return "/dev/snd/" + kind + 'C' + number_;
}

Descriptor Card::openSubdevice(const std::string& node, unsigned long preferRequest,
                               const Substream& substream) const {
  // The kernel looks for the preference in a control file that this very thread opened.
  const Descriptor preference(deviceNode("control"), O_RDONLY);
  preference.request(preferRequest, &substream.subdevice);
  return {node, (substream.output ? O_WRONLY : O_RDONLY) | O_NONBLOCK};
}

} // namespace lockgap::guest
