#pragma once

#include "classes/sessions.h"
#include "devices/survey.h"

#include <map>
#include <mutex>
#include <optional>

namespace lockgap::guest {

/// The devices and files that a driver has made, as they come and go. Any thread may use it.
class Inventory {
public:
  explicit Inventory(std::string module);

  struct Stock {
    std::map<std::string, std::vector<Target>> targets;
    std::vector<std::filesystem::path> ownAttributes;
    std::vector<std::filesystem::path> otherAttributes;
  };

  /// Looks again, if a device has come or gone. Returns whether it did.
  bool refresh();
  [[nodiscard]] bool isCurrent() const { return lastDeviceEvent() == lastEvent_; }
  [[nodiscard]] Stock stock() const;

  /// Threads that ask at about the same time mostly get the same device, so that they meet on it.
  [[nodiscard]] std::optional<Target> pick(const std::string& kind) const;
  /// A folder or a file of attributes. The driver's own come up as often as all others, which
  /// take turns.
  [[nodiscard]] std::filesystem::path pickAttributes();

private:
  [[nodiscard]] Stock takeStock() const;

  std::string module_;
  Survey survey_;
  std::string lastEvent_;
  mutable std::mutex mutex_;
  Stock stock_;
  std::size_t nextAttributes_ = 0;
};

} // namespace lockgap::guest
