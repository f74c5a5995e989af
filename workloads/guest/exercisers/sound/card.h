#pragma once

#include "common/descriptor.h"

#include <filesystem>
#include <string>
#include <vector>

namespace lockgap::guest {

/// One direction of one subdevice of a PCM or MIDI device.
struct Substream {
  int device;
  int subdevice;
  bool output;
};

/// An ALSA card, spoken to by ioctl: alsa-lib would parse its configuration on every open.
class Card {
public:
  explicit Card(std::string number);

  [[nodiscard]] const Descriptor& control() const { return control_; }
  [[nodiscard]] std::filesystem::path sysfsDirectory() const;

  [[nodiscard]] std::vector<Substream> pcmSubstreams() const;
  [[nodiscard]] std::vector<Substream> midiSubstreams() const;

  /// Non-blocking, and invalid while someone else has the substream open.
  [[nodiscard]] Descriptor openPcm(const Substream& substream) const;
  [[nodiscard]] Descriptor openMidi(const Substream& substream) const;

private:
  [[nodiscard]] std::string deviceNode(const std::string& kind) const;
  [[nodiscard]] Descriptor openSubdevice(const std::string& node, unsigned long preferRequest,
                                         const Substream& substream) const;

  std::string number_;
  Descriptor control_;
};

} // namespace lockgap::guest
