#include "analyzer/vm/cpio.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

void appendPadded(std::string& archive, std::string_view bytes) {
  archive.append(bytes);
  archive.append((4 - (archive.size() % 4)) % 4, '\0');
}

void appendEntry(std::string& archive, size_t inode, const std::string& name, unsigned mode,
                 const std::string& contents) {
  archive += "070701";
  // inode, mode, uid, gid, links, time, size, four device numbers, name size, checksum
  for (const size_t field : std::initializer_list<size_t>{inode, mode, 0, 0, 1, 0, contents.size(),
                                                          0, 0, 0, 0, name.size() + 1, 0}) {
    archive += fmt::format("{:08x}", field);
  }
  appendPadded(archive, {name.c_str(), name.size() + 1});
  appendPadded(archive, contents);
}

} // namespace

void CpioArchive::add(const fs::path& path, Entry entry) {
  const fs::path name = path.lexically_normal().relative_path();
  for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path()) {
    entries_.try_emplace(parent, Entry{S_IFDIR | 0755, ""});
  }
  entries_.insert_or_assign(name, std::move(entry));
}

void CpioArchive::addDirectory(const fs::path& path) {
  add(path, {S_IFDIR | 0755, ""});
}

void CpioArchive::addFile(const fs::path& path, std::string contents, bool executable) {
  add(path, {S_IFREG | (executable ? 0755U : 0644U), std::move(contents)});
}

void CpioArchive::addLink(const fs::path& path, const fs::path& target) {
  add(path, {S_IFLNK | 0777, target});
}

bool CpioArchive::has(const fs::path& path) const {
  return entries_.contains(path.lexically_normal().relative_path());
}

std::string CpioArchive::bytes() const {
  std::string archive;
  size_t inode = 0;
  for (const auto& [name, entry] : entries_) {
    appendEntry(archive, ++inode, name, entry.mode, entry.contents);
  }
  appendEntry(archive, 0, "TRAILER!!!", 0, "");
  return archive;
}

} // namespace lockgap
