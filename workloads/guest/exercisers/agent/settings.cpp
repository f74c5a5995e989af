#include "agent/settings.h"

#include "agent/link_options.h"
#include "classes/attributes.h"
#include "common/attribute_files.h"

#include <sys/stat.h>

#include <algorithm>

namespace lockgap::guest {
namespace {

std::string readSetting(const std::filesystem::path& file) {
  return isLinkOption(file) ? readLinkOption(file) : readAttribute(file);
}

bool changeSetting(const std::filesystem::path& file, const std::string& text) {
  return isLinkOption(file) ? writeLinkOption(file, text) : writeAttribute(file, text);
}

} // namespace

void Settings::makeItem(const std::filesystem::path& file) {
  const std::scoped_lock lock(mutex_);
  if (file.native().starts_with("/sys/kernel/config/") &&
      ::mkdir(file.parent_path().c_str(), S_IRWXU) == 0)
    items_.push_back(file.parent_path());
}

std::string Settings::show(const std::filesystem::path& file) {
  makeItem(file);
  return readSetting(file);
}

bool Settings::store(const std::filesystem::path& file, const std::string& text) {
  makeItem(file);
  std::unique_lock lock(mutex_);
  if (std::ranges::none_of(before_, [&](const auto& known) { return known.first == file; }))
    before_.emplace_back(file, valueShownAs(readSetting(file)));
  lock.unlock();
  return changeSetting(file, text);
}

void Settings::restore() {
  for (; !before_.empty(); before_.pop_back()) {
    const auto& [file, value] = before_.back();
    if (!value.empty() && valueShownAs(readSetting(file)) != value)
      changeSetting(file, value);
  }
  for (; !items_.empty(); items_.pop_back())
    ::rmdir(items_.back().c_str());
}

} // namespace lockgap::guest
