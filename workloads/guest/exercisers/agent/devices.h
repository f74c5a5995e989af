#pragma once

#include "classes/inventory.h"

namespace lockgap::guest {

/// The devices that were there when the agent started. Actions name those, and one that has left
/// and come back under another name is still found. Any thread may use it, but not during
/// refresh().
class Devices {
public:
  explicit Devices(const std::string& module);

  [[nodiscard]] bool isCurrent() const { return inventory_.isCurrent(); }
  [[nodiscard]] const Inventory::Stock& atFirst() const { return atFirst_; }

  void refresh();
  /// The folder of one that has not come back, or nothing.
  [[nodiscard]] const std::string& lost() const { return lost_; }
  /// Those that have come since the last refresh(), by their kinds.
  [[nodiscard]] std::map<std::string, std::vector<Target>> newcomers() const;
  /// Today's name for a node, a device's folder or a file in it.
  [[nodiscard]] std::filesystem::path find(const std::string& path) const;

private:
  void match(const std::string& kind, const std::vector<Target>& before, std::vector<Target> now);

  std::string module_;
  Inventory inventory_;
  Inventory::Stock atFirst_;
  std::map<std::string, std::string> newNames_;
  std::string lost_;
};

} // namespace lockgap::guest
