#include "common/attribute_files.h"

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

namespace lockgap::guest {
namespace fs = std::filesystem;

bool bypassesDriver(const std::string& name) {
  return name == "config" || name == "rom" || name == "vpd" || name.starts_with("resource");
}

std::string readAttribute(const Descriptor& file) {
  constexpr std::size_t longestUseful = std::size_t{64} * 1024;
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() < longestUseful) {
    const ssize_t length =
        ::pread(file.number(), block.data(), block.size(), static_cast<off_t>(text.size()));
    if (length <= 0)
      break;
    text.append(block.data(), static_cast<std::size_t>(length));
  }
  return text;
}

std::string readAttribute(const fs::path& path) {
  return readAttribute(Descriptor(path, O_RDONLY | O_NONBLOCK));
}

bool writeAttribute(const fs::path& path, std::string_view value) {
  const Descriptor file(path, O_WRONLY);
  return ::write(file.number(), value.data(), value.size()) >= 0;
}

std::vector<fs::path> attributesBelow(const fs::path& root) {
  std::vector<fs::path> files;
  std::error_code vanished;
  for (fs::recursive_directory_iterator entry(root, vanished), end; entry != end;
       entry.increment(vanished)) {
    const fs::file_status status = entry->symlink_status(vanished);
    const bool readable = (status.permissions() & fs::perms::owner_read) != fs::perms::none;
    if (fs::is_regular_file(status) && readable && !bypassesDriver(entry->path().filename()))
      files.push_back(entry->path());
  }
  return files;
}

AttributeSweep::AttributeSweep(std::vector<fs::path> files, std::size_t filesPerStep)
    : files_(std::move(files)), filesPerStep_(std::min(filesPerStep, files_.size())) {}

void AttributeSweep::operator()() {
  for (std::size_t count = 0; count < filesPerStep_; ++count)
    readAttribute(files_[next_++ % files_.size()]);
}

} // namespace lockgap::guest
