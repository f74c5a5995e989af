#include "analyzer/engines/explore/process/address_space.h"

#include "analyzer/base/support/error.h"

#include <algorithm>
#include <sys/mman.h>

namespace lockgap::explore {
namespace {

constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int readWrite = PROT_READ | PROT_WRITE;

bool isInside(Address address, Address size) {
  return address >= layout::first && address < layout::end && size <= layout::end - address;
}

int withoutExecute(int protection) {
  return (protection & PROT_EXEC) != 0 ? (protection & ~PROT_EXEC) | PROT_READ : protection;
}

} // namespace

Reservation::Reservation(Address address, size_t size, int protection)
    : start_(mmap(pointerTo(address), size, protection,
                  anonymous | (address != 0 ? MAP_FIXED_NOREPLACE : 0), -1, 0)),
      size_(size) {
  if (start_ == MAP_FAILED)
    throw Error(std::string("cannot reserve address space for the program: ") +
                    std::strerror(errno),
                "It needs 130 GB of addresses, though little memory. Lift `ulimit -v`, and do not "
                "set vm.overcommit_memory to 2.");
}

Reservation::~Reservation() {
  munmap(start_, size_);
}

AddressSpace::AddressSpace() : whole_(layout::first, layout::end - layout::first, PROT_NONE) {
  protect(layout::words, layout::wordsSize, readWrite);
  protect(layout::heaps, layout::end - layout::heaps, readWrite);
  for (ThreadId thread = 0; thread < maxThreads; ++thread)
    protect(layout::stackOf(thread), stackSize, readWrite);
}

std::int64_t AddressSpace::map(Address address, Address size, int protection, int flags, int file,
                               Address offset) {
  const bool isFixed = (flags & MAP_FIXED) != 0;
  if (!isFixed) {
    if (size > layout::stacks - layout::pageSize - nextMapping_)
      return -ENOMEM;
    address = nextMapping_;
    nextMapping_ += layout::roundedUp(size) + layout::pageSize;
  }
  // Private whatever it asks for: no execution may leave its mark in a file.
  flags = (flags & MAP_ANONYMOUS) | MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
  if (!isInside(address, size))
    return -ENOMEM;
  if (mmap(pointerTo(address), size, withoutExecute(protection), flags, file,
           static_cast<off_t>(offset)) == MAP_FAILED)
    return -errno;
  if (!isFixed && (flags & MAP_ANONYMOUS) == 0) {
    std::error_code unnamed;
    addModule({std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), unnamed),
               address, address + layout::roundedUp(size)});
  }
  return static_cast<std::int64_t>(address);
}

std::int64_t AddressSpace::protect(Address address, Address size, int protection) {
  if (!isInside(address, size))
    return -ENOMEM;
  return mprotect(pointerTo(address), size, withoutExecute(protection)) == 0 ? 0 : -errno;
}

std::int64_t AddressSpace::unmap(Address address, Address size) {
  const bool isGone = isInside(address, size) && mmap(pointerTo(address), size, PROT_NONE,
                                                      anonymous | MAP_FIXED, -1, 0) != MAP_FAILED;
  return isGone ? 0 : -EINVAL;
}

bool AddressSpace::isAccessible(Address address, Address size) {
  return isInside(address, size);
}

const Module* AddressSpace::moduleAt(Address address) const {
  const auto found = std::ranges::find_if(modules_, [&](const Module& module) {
    return address >= module.start && address < module.end;
  });
  return found == modules_.end() ? nullptr : &*found;
}

} // namespace lockgap::explore
