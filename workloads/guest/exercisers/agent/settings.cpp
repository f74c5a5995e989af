#include "agent/settings.h"

#include "classes/attributes.h"
#include "common/attribute_files.h"

#include <sys/stat.h>

#include <algorithm>

namespace lockgap::guest {

bool Settings::store(const std::filesystem::path& file, const std::string& text) {
  std::unique_lock lock(mutex_);
  if (file.native().starts_with("/sys/kernel/config/") &&
      ::mkdir(file.parent_path().c_str(), S_IRWXU) == 0)
    items_.push_back(file.parent_path());
  if (std::ranges::none_of(before_, [&](const auto& known) { return known.first == file; }))
    before_.emplace_back(file, valueShownAs(readAttribute(file)));
  lock.unlock();
  return writeAttribute(file, text);
}

void Settings::restore() {
  for (; !before_.empty(); before_.pop_back()) {
    const auto& [file, value] = before_.back();
    if (!value.empty() && valueShownAs(readAttribute(file)) != value)
      writeAttribute(file, value);
  }
  for (; !items_.empty(); items_.pop_back())
    ::rmdir(items_.back().c_str());
}

} // namespace lockgap::guest
