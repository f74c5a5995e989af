#include "devices/survey.h"

#include "common/attribute_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <functional>

namespace lockgap::guest {
namespace fs = std::filesystem;
namespace {

constexpr const char* baselineFile = "/run/baseline";

struct Sort {
  const char* subsystem;
  const char* names;
  const char* kind;
};

/// The first that fits counts.
constexpr std::array sorts = {Sort{"bluetooth", "*:*", "connection"},
                              Sort{"drm", "card*-*", "connector"},
                              Sort{"drm", "card*", "display"},
                              Sort{"drm", "renderD*", "renderer"},
                              Sort{"graphics", "fb[0-9]*", "framebuffer"},
                              Sort{"i2c", "i2c-*", "i2c_adapter"},
                              Sort{"input", "event*", "event"},
                              Sort{"input", "js*", "joystick"},
                              Sort{"misc", "watchdog", "watchdog"},
                              Sort{"mtd", "*ro", "mtd_reader"},
                              Sort{"sound", "pcm*", "pcm"},
                              Sort{"sound", "seq", "sequencer"},
                              Sort{"usb", "*:*", "usb_interface"}};

std::string kindOf(const std::string& subsystem, const fs::path& folder) {
  if (subsystem == "net") {
    // ARPHRD_CAN
    if (readAttribute(folder / "type") == "280\n")
      return "can";
    std::error_code vanished;
    return fs::exists(folder / "phy80211", vanished) ? "wifi" : "net";
  }
  for (const Sort& sort : sorts) {
    if (subsystem == sort.subsystem && ::fnmatch(sort.names, folder.filename().c_str(), 0) == 0)
      return sort.kind;
  }
  return subsystem;
}

void forEachDevice(const std::function<void(const std::string&, const fs::path&)>& visit) {
  for (const fs::path& subsystem : entriesOf("/sys/class")) {
    for (const fs::path& folder : entriesOf(subsystem))
      visit(subsystem.filename(), folder);
  }
  for (const fs::path& bus : entriesOf("/sys/bus")) {
    for (const fs::path& folder : entriesOf(bus / "devices"))
      visit(bus.filename(), folder);
  }
  for (const fs::path& folder : entriesOf("/sys/kernel/config"))
    visit("configfs", folder);
}

/// Whether it is about processes, interrupts or tracing, and not about a driver.
bool isAside(const fs::path& path) {
  const std::string name = path.filename();
  return (path.parent_path() == "/proc" &&
          (std::isdigit(name[0]) != 0 || name == "irq" || name == "sys")) ||
         name == "tracing" || name == "lockgap";
}

/// `visit` says whether to enter a folder.
void forEachFile(const std::function<bool(const fs::path&)>& visit) {
  for (const fs::path& bus : entriesOf("/sys/bus"))
    std::ranges::for_each(entriesOf(bus / "drivers"), visit);
  constexpr int deepest = 2;
  for (const char* root : {"/proc", "/proc/1/net", "/proc/sys/dev", "/sys/kernel/debug"}) {
    std::error_code vanished;
    for (fs::recursive_directory_iterator entry(root, vanished), end; entry != end;
         entry.increment(vanished)) {
      if (isAside(*entry) || !visit(*entry) || entry.depth() == deepest)
        entry.disable_recursion_pending();
    }
  }
}

} // namespace

fs::path Device::node() const {
  const std::string properties = readAttribute(folder / "uevent");
  const std::size_t name = properties.find("DEVNAME=");
  if (name == std::string::npos)
    return {};
  const std::size_t start = properties.find('=', name) + 1;
  return "/dev/" + properties.substr(start, properties.find('\n', start) - start);
}

void Survey::recordBaseline() {
  std::ofstream file(baselineFile);
  forEachDevice([&](const std::string&, const fs::path& path) { file << path.native() << '\n'; });
  forEachFile([&](const fs::path& path) { return (file << path.native() << '\n').good(); });
}

Survey::Survey() {
  std::ifstream file(baselineFile);
  for (std::string line; std::getline(file, line);)
    baseline_.insert(line);
}

std::vector<Device> Survey::devices() const {
  std::vector<Device> devices;
  forEachDevice([&](const std::string& subsystem, const fs::path& folder) {
    // A class may also have attributes of its own.
    if (std::error_code vanished; !baseline_.contains(folder) && fs::is_directory(folder, vanished))
      devices.push_back({kindOf(subsystem, folder), folder});
  });
  std::ranges::sort(devices, [](const Device& one, const Device& other) {
    return ::strverscmp(one.folder.c_str(), other.folder.c_str()) < 0;
  });
  return devices;
}

std::vector<fs::path> Survey::files() const {
  std::vector<fs::path> files;
  forEachFile([&](const fs::path& path) {
    if (baseline_.contains(path))
      return true;
    files.push_back(path);
    return false;
  });
  return files;
}

std::vector<fs::path> devicesDrivenBy(const std::string& module) {
  std::vector<fs::path> devices;
  for (const fs::path& driver : entriesOf("/sys/module/" + module + "/drivers")) {
    for (const fs::path& entry : entriesOf(driver)) {
      if (std::error_code vanished; fs::exists(entry / "driver", vanished))
        devices.push_back(fs::canonical(entry, vanished));
    }
  }
  if (devices.empty()) {
    for (const fs::path& user : entriesOf("/sys/module/" + module + "/holders"))
      std::ranges::move(devicesDrivenBy(user.filename()), std::back_inserter(devices));
  }
  std::ranges::sort(devices);
  devices.erase(std::ranges::unique(devices).begin(), devices.end());
  return devices;
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code vanished;
  for (fs::directory_iterator entry(folder, vanished), end; entry != end; entry.increment(vanished))
    entries.push_back(*entry);
  return entries;
}

std::string lastDeviceEvent() {
  return readAttribute(fs::path("/sys/kernel/uevent_seqnum"));
}

} // namespace lockgap::guest
