#pragma once

#include "analyzer/engines/explore/process/address_space.h"
#include "analyzer/engines/explore/process/files.h"
#include "analyzer/engines/explore/process/thread.h"

namespace lockgap::explore {

/// A system call's number, and its arguments.
struct SystemCall {
  std::uint64_t number = 0;
  std::array<std::uint64_t, 6> arguments{};

  explicit SystemCall(const Cpu& cpu)
      : number(cpu.registers[Rax]),
        arguments{cpu.registers[Rdi], cpu.registers[Rsi], cpu.registers[Rdx],
                  cpu.registers[R10], cpu.registers[R8],  cpu.registers[R9]} {}
  [[nodiscard]] int asInt(size_t index) const { return static_cast<int>(arguments.at(index)); }
};

inline constexpr std::int64_t processId = 1000;

/// Writes a system call's result to the program's memory, unless the address is null.
template <typename Value> std::int64_t put(Address address, const Value& value) {
  if (!AddressSpace::isAccessible(address, sizeof(value)))
    return address == 0 ? 0 : -EFAULT;
  tracking.keep(pointerTo(address), sizeof(value));
  std::memcpy(pointerTo(address), &value, sizeof(value));
  return 0;
}

/// The system calls that involve no other thread. Their answers depend on nothing but the caller's
/// own past: randomness and ids are made up.
class Kernel {
public:
  Kernel(AddressSpace& space, std::filesystem::path program)
      : space_(space), program_(std::move(program)) {}

  /// From now on, whatever is done may be undone, and done again.
  void beginExploring() { isExploring_ = true; }
  /// Nothing if it is not supported, or not once there are threads.
  std::optional<std::int64_t> call(const SystemCall& call, ThreadId id, Thread& thread);
  [[nodiscard]] const Files& files() const { return files_; }
  Files& files() { return files_; }

private:
  std::optional<std::int64_t> aboutProcess(const SystemCall& call, ThreadId id, Thread& thread);
  std::optional<std::int64_t> aboutMemory(const SystemCall& call, ThreadId id, Thread& thread);
  std::optional<std::int64_t> aboutFiles(const SystemCall& call, ThreadId id);
  std::optional<std::int64_t> aboutFilesWhileExploring(const SystemCall& call, ThreadId id);
  std::int64_t write(int file, Address bytes, size_t size);

  AddressSpace& space_;
  std::filesystem::path program_;
  Files files_;
  bool isExploring_ = false;
};

/// Such as "socket (41)".
std::string nameOfSystemCall(std::uint64_t number);

} // namespace lockgap::explore
