#pragma once

#include "analyzer/engines/explore/process/layout.h"

#include <filesystem>
#include <vector>

namespace lockgap::explore {

/// An ELF file in memory.
struct Module {
  std::filesystem::path path;
  Address start = 0;
  Address end = 0;
};

/// Zeroed memory that costs nothing until it is touched.
class Reservation {
public:
  /// At `address`, unless that is 0.
  Reservation(Address address, size_t size, int protection);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  [[nodiscard]] void* start() const { return start_; }

private:
  void* start_;
  size_t size_;
};

class AddressSpace {
public:
  AddressSpace();

  /// As mmap(), but it returns the address or a negative error. Nothing is ever executable.
  std::int64_t map(Address address, Address size, int protection, int flags, int file,
                   Address offset);
  static std::int64_t protect(Address address, Address size, int protection);
  static std::int64_t unmap(Address address, Address size);
  /// Whether the explorer may touch it on the program's behalf.
  static bool isAccessible(Address address, Address size);

  void addModule(Module module) { modules_.push_back(std::move(module)); }
  [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
  [[nodiscard]] const Module* moduleAt(Address address) const;

private:
  Reservation whole_;
  Address nextMapping_ = layout::mappings;
  std::vector<Module> modules_;
};

} // namespace lockgap::explore
