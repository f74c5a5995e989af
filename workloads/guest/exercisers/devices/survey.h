#pragma once

#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

namespace lockgap::guest {

struct Device {
  /// Its class or bus in sysfs, or a finer name such as `pcm` where a class has several sorts.
  std::string kind;
  std::filesystem::path folder;

  [[nodiscard]] std::string name() const { return folder.filename(); }
  /// Its file in /dev, or an empty path.
  [[nodiscard]] std::filesystem::path node() const;
};

/// Tells what has appeared in the kernel since before the driver was loaded.
class Survey {
public:
  /// Notes what there is now. Scripts may add paths to that file, to have them overlooked.
  static void recordBaseline();

  Survey();

  /// In the natural order of their folders. A subsystem of configfs counts as one, of that kind.
  [[nodiscard]] std::vector<Device> devices() const;
  /// Files and folders of /proc and debugfs, and the folders of drivers in sysfs.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

private:
  std::unordered_set<std::string> baseline_;
};

/// The devices that a module's drivers have taken, or else those of the modules that use it.
std::vector<std::filesystem::path> devicesDrivenBy(const std::string& module);

/// The names in a folder, as paths. None if it is gone.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder);

/// Changes whenever a device comes, goes or changes.
std::string lastDeviceEvent();

} // namespace lockgap::guest
