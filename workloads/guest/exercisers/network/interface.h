#pragma once

#include "common/descriptor.h"

#include <net/if.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace lockgap::guest {

/// A network interface in any namespace, usable from any thread.
class Interface {
public:
  /// `location` is `NAME`, or `NAMESPACE/NAME` for a namespace made by lib/network.sh.
  explicit Interface(const std::string& location);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] std::filesystem::path sysfsDirectory() const;

  /// Runs `action` with the calling thread inside the interface's namespace.
  void inNamespace(const std::function<void()>& action) const;

  /// An ioctl on the interface; fills in the name.
  bool request(unsigned long code, ifreq& arguments) const;
  bool ethtool(void* command) const;
  [[nodiscard]] const Descriptor& socket() const { return socket_; }

  [[nodiscard]] bool hasFlag(short flag) const;
  void setFlag(short flag, bool enabled) const;
  [[nodiscard]] bool hasLink() const { return hasFlag(IFF_RUNNING); }

  void send(std::span<const std::uint8_t> frame) const;
  void readProcStatistics() const;

private:
  std::string name_;
  std::filesystem::path sysfs_ = "/sys";
  Descriptor namespace_;
  Descriptor socket_;
  Descriptor procStatistics_;
  int index_ = 0;
};

} // namespace lockgap::guest
