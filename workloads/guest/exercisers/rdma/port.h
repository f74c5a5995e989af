#pragma once

#include "rdma/verbs.h"

#include <cstdint>
#include <filesystem>
#include <string>

namespace lockgap::guest {

/// The first port of an open RDMA device.
class Port {
public:
  static constexpr std::uint8_t number = 1;

  /// `location` is `DEVICE/GID-INDEX`.
  explicit Port(const std::string& location);

  [[nodiscard]] ibv_context* context() const { return context_.get(); }
  [[nodiscard]] std::filesystem::path sysfsDirectory() const;
  [[nodiscard]] ibv_ah_attr routeTo(const Port& destination) const;

  /// Asks for the attributes of the device and of the port.
  void query() const;

private:
  Context context_;
  int gidIndex_;
  ibv_gid gid_{};
};

} // namespace lockgap::guest
