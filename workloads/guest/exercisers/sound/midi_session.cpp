#include "sound/midi_session.h"

#include <sound/asound.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <thread>

namespace lockgap::guest {

void runMidiSession(const Card& card, const Substream& substream) {
  const Descriptor midi = card.openMidi(substream);
  if (!midi.valid())
    return;
  const int stream = substream.output ? SNDRV_RAWMIDI_STREAM_OUTPUT : SNDRV_RAWMIDI_STREAM_INPUT;

  // Closing waits ten seconds for output that a port does not take. So send no farewell byte, and
  // drop what is left.
  snd_rawmidi_params parameters{};
  parameters.stream = stream;
  parameters.buffer_size = 4096;
  parameters.avail_min = 1;
  parameters.no_active_sensing = 1;
  midi.request(SNDRV_RAWMIDI_IOCTL_PARAMS, &parameters);

  std::array<std::uint8_t, 6> noteOnAndOff{0x90, 60, 64, 0x80, 60, 0};
  const ssize_t length = substream.output
                             ? ::write(midi.number(), noteOnAndOff.data(), noteOnAndOff.size())
                             : ::read(midi.number(), noteOnAndOff.data(), noteOnAndOff.size());
  if (length >= 0 || !substream.output)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));

  snd_rawmidi_status status{};
  status.stream = stream;
  midi.request(SNDRV_RAWMIDI_IOCTL_STATUS, &status);
  midi.request(substream.output ? SNDRV_RAWMIDI_IOCTL_DROP : SNDRV_RAWMIDI_IOCTL_DRAIN, &stream);
}

} // namespace lockgap::guest
