#include "agent/files.h"

#include <linux/sockios.h>
#include <net/if.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstring>
#include <span>

namespace lockgap::guest {
namespace {

using protocol::Argument;
using protocol::bufferBytes;
using protocol::Verb;

constexpr int spareFile = protocol::firstSpareDescriptor;

std::shared_ptr<const Descriptor> openNode(const std::string& path, int flags) {
  return std::make_shared<const Descriptor>(path, flags | O_NOCTTY);
}

/// The kernel makes the accesses, so that a page which the driver refuses raises no signal.
bool mapAndTouch(const Descriptor& file, std::size_t size, off_t offset) {
  void* place = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), offset);
  if (place == MAP_FAILED)
    place = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), offset);
  if (place == MAP_FAILED)
    return false;
  const bool wasRead = ::pwrite(spareFile, place, size, 0) >= 0;
  ::munmap(place, size);
  return wasRead;
}

} // namespace

Buffer::Buffer() {
  // A length that is too large lets the kernel run into pages that it may not touch.
  void* pages = ::mmap(nullptr, 2 * bufferBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ::mprotect(pages, bufferBytes, PROT_READ | PROT_WRITE);
  bytes_ = static_cast<char*>(pages);
}

char* Buffer::prepare(const protocol::Action& action) {
  if (std::exchange(isForgotten_, false) || action.argument != Argument::Previous)
    std::memset(bytes_, 0, bufferBytes);
  std::memcpy(bytes_, action.text.data(), std::strlen(action.text.data()));
  for (const protocol::Patch& patch : std::span(action.patches).first(action.patchCount)) {
    const char* pointer = bytes_ + patch.value % bufferBytes;
    if (patch.size == 0)
      std::memcpy(bytes_ + patch.offset, static_cast<const void*>(&pointer), sizeof pointer);
    else
      std::memcpy(bytes_ + patch.offset, &patch.value, patch.size);
  }
  return bytes_;
}

Files::Files() : socket_(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  std::array<int, 2> sockets{};
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets.data());
  const int pipeEnd = ::pipe2(ends.data(), O_NONBLOCK) == 0 ? ends[1] : -1;
  const std::array<int, protocol::spareDescriptors> spares{::memfd_create("spare", 0), sockets[0],
                                                           ::eventfd(0, EFD_NONBLOCK), pipeEnd};
  for (int number = spareFile; const int spare : spares)
    ::dup2(spare, number++);
  constexpr off_t spareFileBytes = 4 << 20;
  [[maybe_unused]] const int failed = ::ftruncate(spareFile, spareFileBytes);
}

Files::Shared Files::replace(const Key& key, Shared file) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(open_[key], std::move(file));
}

Files::Shared Files::find(const Key& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (const Shared& known = open_[key])
      return known;
  }
  Shared file = openNode(key.first, O_RDWR | O_NONBLOCK);
  for (const int mode : {O_RDONLY, O_WRONLY}) {
    if (!file->valid())
      file = openNode(key.first, mode | O_NONBLOCK);
  }
  if (!file->valid())
    return file;
  // Another task may have opened it meanwhile, and both must end up with the same.
  const std::scoped_lock lock(mutex_);
  Shared& known = open_[key];
  if (!known)
    known = file;
  return known;
}

void Files::closeAll() {
  // Declared first, so that they are closed outside the lock.
  std::map<Key, Shared> closing;
  const std::scoped_lock lock(mutex_);
  closing.swap(open_);
}

bool Files::callInterface(const protocol::Action& action, const std::string& name,
                          Buffer& buffer) const {
  ifreq arguments{};
  name.copy(arguments.ifr_name, IFNAMSIZ - 1);
  char* bytes = buffer.prepare(action);
  if (action.number == SIOCETHTOOL || action.number >= SIOCSHWTSTAMP) {
    arguments.ifr_data = bytes;
    return socket_.request(action.number, &arguments);
  }
  std::memcpy(&arguments.ifr_ifru, bytes, sizeof arguments.ifr_ifru);
  const bool accepted = socket_.request(action.number, &arguments);
  std::memcpy(bytes, &arguments.ifr_ifru, sizeof arguments.ifr_ifru);
  return accepted;
}

bool Files::call(const protocol::Action& action, const std::filesystem::path& path,
                 Buffer& buffer) {
  if (path.parent_path() == "/sys/class/net")
    return callInterface(action, path.filename(), buffer);
  const Key key{path, action.handle};
  if (action.verb == Verb::Open || action.verb == Verb::Close)
    replace(key, nullptr);
  if (action.verb == Verb::Close)
    return true;
  const Shared file =
      action.verb == Verb::Open ? openNode(path, static_cast<int>(action.number)) : find(key);
  if (!file->valid())
    return false;

  const int number = file->number();
  const auto offset = static_cast<off_t>(action.value);
  switch (action.verb) {
  case Verb::Open:
    // Opening with this flag does not reach the driver's fasync().
    if ((action.number & O_ASYNC) != 0) {
      ::fcntl(number, F_SETFL, action.number & ~O_ASYNC);
      ::fcntl(number, F_SETFL, action.number);
    }
    replace(key, file);
    return true;
  case Verb::Read:
  case Verb::Write:
    if (offset != 0)
      ::lseek(number, offset, SEEK_SET);
    return (action.verb == Verb::Read
                ? ::read(number, buffer.prepare(action), action.number)
                : ::write(number, buffer.prepare(action), action.number)) >= 0;
  case Verb::Ioctl:
    return action.argument == Argument::Value
               ? file->request(action.number, action.value)
               : file->request(action.number, buffer.prepare(action));
  case Verb::Poll:
    return file->becomesReadable(std::chrono::milliseconds(2));
  case Verb::Map:
    return mapAndTouch(*file, action.number, offset);
  default:
    return ::fsync(number) == 0;
  }
}

} // namespace lockgap::guest
