#pragma once

#include "analyzer/kernel/modules/load_order.h"
#include "analyzer/vm/guest_image.h"
#include "analyzer/vm/subject.h"

namespace lockgap {

/// The modules that the guest loads, in order, and what its modprobe needs to load any other.
class GuestModules {
public:
  GuestModules(const Subject& subject, const RunOptions& options);

  [[nodiscard]] const std::string& mainModule() const { return mainModule_; }
  /// QEMU's model for lockgap's own disks. No module under test drives it.
  [[nodiscard]] const std::string& diskModel() const { return diskModel_; }
  /// Empty if the guest cannot load modules on demand.
  [[nodiscard]] const std::filesystem::path& moduleImage() const { return moduleImage_; }

  /// Those that lockgap has built, in the order in which they load.
  [[nodiscard]] std::vector<ModuleFile> builtDrivers() const;

  void addTo(GuestImage& image) const;

private:
  using Modules = std::vector<ModuleFile>;

  [[nodiscard]] bool kernelHas(const std::vector<std::string>& names) const;
  [[nodiscard]] bool needsOurs(const std::vector<std::string>& names) const;
  void takeDisk(bool isNeeded);
  void takeRuntime(const RunOptions& options);
  void takeDrivers(const RunOptions& options);

  const Subject& subject_;
  StockModules stock_;
  std::vector<std::filesystem::path> built_;
  LoadOrder order_;
  /// By the name under which init knows each list.
  std::map<std::string, Modules> lists_;
  std::map<std::string, std::string> parameters_;
  std::string mainModule_;
  std::string diskModel_;
  std::filesystem::path moduleImage_;
};

} // namespace lockgap
