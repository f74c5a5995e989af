#include "analyzer/engines/explore/process/files.h"

#include "analyzer/engines/explore/process/tracking.h"

#include <algorithm>
#include <fcntl.h>
#include <span>
#include <unistd.h>

namespace lockgap::explore {

void writeThrough(int file, std::string_view bytes) {
  for (ssize_t count = 1; !bytes.empty() && count > 0;
       bytes.remove_prefix(std::max<ssize_t>(count, 0)))
    count = ::write(file == STDOUT_FILENO ? STDERR_FILENO : file, bytes.data(), bytes.size());
}

Files::~Files() {
  for (const auto& [key, file] : opened_) {
    if (file >= 0)
      close(static_cast<int>(file));
  }
}

std::int64_t Files::open(ThreadId thread, int directory, const std::string& path, int flags,
                         int mode) {
  const auto [entry, added] = opened_.try_emplace({thread, path, flags});
  if (added) {
    if (isFrozen_)
      throw NeedsLeader();
    const int file = openat(directory, path.c_str(), flags, mode);
    entry->second = file < 0 ? -errno : file;
  }
  if (entry->second >= 0) {
    std::uint64_t& position = inputs_[static_cast<int>(entry->second)].position;
    tracking.keep(&position, sizeof(position));
    position = 0;
  }
  return entry->second;
}

std::int64_t Files::read(int file, Address to, size_t size) {
  Input& input = inputs_[file];
  if (input.position == input.contents.size() && !input.hasEnded && size != 0) {
    if (isFrozen_)
      throw NeedsLeader();
    std::string more(std::min<size_t>(size, size_t{1} << 20U), '\0');
    const ssize_t count = ::read(file, more.data(), more.size());
    if (count < 0)
      return -errno;
    input.contents.append(more, 0, count);
    input.hasEnded = count == 0;
  }
  size = std::min(size, input.contents.size() - input.position);
  tracking.keep(pointerTo(to), size);
  tracking.keep(&input.position, sizeof(input.position));
  std::memcpy(pointerTo(to), input.contents.data() + input.position, size);
  input.position += size;
  return static_cast<std::int64_t>(size);
}

void Files::write(int file, std::string_view bytes) {
  writes_.resize(writeCount_);
  writes_.emplace_back(file, bytes);
  tracking.keep(&writeCount_, sizeof(writeCount_));
  ++writeCount_;
}

bool Files::wasWritten(int file) const {
  return std::ranges::any_of(std::span(writes_).first(writeCount_),
                             [&](const auto& write) { return write.first == file; });
}

std::string Files::output() const {
  std::string text;
  for (const auto& [file, bytes] : std::span(writes_).first(writeCount_)) {
    if (file == STDOUT_FILENO || file == STDERR_FILENO)
      text += bytes;
  }
  return text;
}

void Files::commit() const {
  for (const auto& [file, bytes] : std::span(writes_).first(writeCount_))
    writeThrough(file, bytes);
}

} // namespace lockgap::explore
