#include "classes/attributes.h"

#include "classes/sessions.h"
#include "common/attribute_files.h"
#include "common/random.h"
#include "devices/survey.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

namespace lockgap::guest {
namespace fs = std::filesystem;
namespace {

using namespace std::chrono_literals;

/// The profile's `skip_files`, which come with slashes between them.
bool isSkipped(const std::string& name) {
  static const char* const names = std::getenv("LOCKGAP_SKIP_FILES");
  return names != nullptr &&
         (std::string("/") + names + "/").find("/" + name + "/") != std::string::npos;
}

/// The files that have turned out to be commands: writing back what they show changed it.
class Commands {
public:
  bool has(const fs::path& file) const {
    const std::scoped_lock lock(mutex_);
    return files_.contains(file);
  }
  void add(const fs::path& file) {
    const std::scoped_lock lock(mutex_);
    files_.insert(file);
  }

private:
  mutable std::mutex mutex_;
  std::set<fs::path> files_;
};

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// A setting's value as it is written, and another that it surely may have, if one is known.
struct Setting {
  std::string value;
  std::string other;
};

Setting settingShownAs(const std::string& text) {
  const std::vector<std::string> words = wordsOf(text);
  if (words.empty())
    return {};
  // A choice, such as "none [mq-deadline] kyber".
  const auto chosen = std::ranges::find_if(
      words, [](const std::string& word) { return word.starts_with('[') && word.ends_with(']'); });
  if (chosen != words.end())
    return {chosen->substr(1, chosen->size() - 2), randomChoice(words)};
  // Only a real flag takes a letter. A count that happens to be 0 or 1 refuses it.
  if (words.size() == 1 && (words[0] == "0" || words[0] == "1"))
    return {words[0], words[0] == "0" ? "y" : "n"};
  // Such as "balance-rr 0": a name and its number.
  if (words.size() == 2 && std::isdigit(words[1][0]) != 0 && std::isalpha(words[0][0]) != 0)
    return {words[0], ""};
  constexpr std::size_t longest = 32;
  return {text.substr(0, std::min(longest, text.find('\n'))), ""};
}

void writeSetting(const fs::path& file, const std::string& text) {
  static Commands commands;
  const Setting setting = settingShownAs(text);
  if (setting.value.empty() || commands.has(file) || !writeAttribute(file, setting.value))
    return;
  if (settingShownAs(readAttribute(file)).value != setting.value) {
    commands.add(file);
    return;
  }
  // The flags of debugfs and of modules are for breaking things and for logging.
  const bool mayChange =
      !file.native().starts_with("/sys/kernel/debug") && !file.native().starts_with("/sys/module");
  if (mayChange && !setting.other.empty() && writeAttribute(file, setting.other)) {
    std::this_thread::sleep_for(2ms);
    writeAttribute(file, setting.value);
  }
}

void useFile(const fs::path& file, mode_t mode) {
  if ((mode & S_IRUSR) == 0)
    return;
  readAttribute(file);
  if ((mode & S_IWUSR) == 0 || upsetsDevice(file.filename()))
    return;
  // One writer for each file, or one would restore what another has just set.
  static std::array<std::mutex, 64> writers;
  if (const std::unique_lock lock(writers.at(hash_value(file.filename()) % writers.size()),
                                  std::try_to_lock);
      lock)
    writeSetting(file, readAttribute(file));
}

/// The driver core deadlocks if waiting_for_supplier is read while a probe ends.
bool isOffLimits(const std::string& name) {
  return bypassesDriver(name) || isSkipped(name) || name == "waiting_for_supplier";
}

void visitBelow(const fs::path& path, bool isRoot, const AttributeVisitor& visit) {
  struct stat status{};
  if ((isRoot ? ::stat(path.c_str(), &status) : ::lstat(path.c_str(), &status)) != 0)
    return;
  if (S_ISREG(status.st_mode) && !isOffLimits(path.filename()))
    visit(path, status.st_mode);
  // The files in power/ are many, and the same for every device.
  if (!S_ISDIR(status.st_mode) || (!isRoot && (path.filename() == "power" ||
                                               ::access((path / "subsystem").c_str(), F_OK) == 0)))
    return;
  for (const fs::path& entry : entriesOf(path))
    visitBelow(entry, false, visit);
}

} // namespace

bool upsetsDevice(const std::string& name) {
  static const std::set<std::string> names = {"authorized",   "bConfigurationValue",
                                              "bind",         "carrier",
                                              "disable",      "driver_override",
                                              "enable",       "flags",
                                              "msi_bus",      "new_id",
                                              "numa_node",    "remove_id",
                                              "reset_method", "state",
                                              "uevent"};
  return names.contains(name);
}

std::string valueShownAs(const std::string& text) {
  return settingShownAs(text).value;
}

void forEachAttribute(const fs::path& root, const AttributeVisitor& visit) {
  visitBelow(root, true, visit);
}

void useAttributes(const fs::path& root) {
  forEachAttribute(root, useFile);
}

std::size_t useConfigfs(const Target& subsystem) {
  const fs::path item = subsystem.folder / ("item" + std::to_string(randomBetween(0, 1)));
  if (::mkdir(item.c_str(), S_IRWXU) != 0)
    return 0;
  constexpr std::array switches = {"power", "enable", "enabled", "live"};
  useAttributes(item);
  for (const fs::path& file : entriesOf(item)) {
    if (oneIn(4) && std::ranges::count(switches, file.filename()) == 0 &&
        readAttribute(file) == "0\n")
      writeAttribute(file, "y");
  }
  for (const char* value : {"1", "0"}) {
    for (const char* name : switches)
      writeAttribute(item / name, value);
    std::this_thread::sleep_for(value[0] == '1' ? 900ms : 0ms);
  }
  ::rmdir(item.c_str());
  return 0;
}

} // namespace lockgap::guest
