#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The way into translated code and back. There is one gate, so a process explores one program at
/// a time.
namespace lockgap::explore {

enum Register : std::uint8_t {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15
};

/// A thread's registers, and where its translated code had got to.
struct Cpu {
  std::array<std::uint64_t, 16> registers{};
  /// As `lahf` and `seto` leave them in ax.
  std::uint64_t flags = 0;
  /// In translated code. If 0, it goes on at `target`.
  std::uint64_t resumeAt = 0;
  std::uint64_t target = 0;
  std::uint64_t fs = 0;
  /// Of the access under way: where it goes, and the number of its Site.
  std::uint64_t address = 0;
  std::uint64_t site = 0;
  /// The register that the access borrows, and a value between two accesses of one instruction.
  std::uint64_t borrowed = 0;
  std::uint64_t carried = 0;
  /// As `fxsave` writes it.
  alignas(16) std::array<std::uint8_t, 512> vectors{};
};

/// Why translated code returned.
enum class Exit : std::uint32_t {
  /// It needs the code at `target`. If `link` is set, a jump there waits to be pointed at it.
  Jump,
  Access,
  /// So many jumps back have been made. It goes on at `target`.
  OutOfFuel,
  Fault,
  // These stand for the instruction of the Site.
  SystemCall,
  Cpuid,
  Timestamp,
  Fence,
  StoreFence,
  OpaqueFunction,
  Unsupported,
};

struct Gate {
  Cpu cpu;
  std::uint64_t hostStack = 0;
  std::uint64_t fuel = 0;
  std::uint64_t link = 0;
  std::array<std::uint64_t, 3> spare{};
  Exit exit = Exit::Jump;
  /// Of a fault.
  int signal = 0;
  std::uint64_t faultingCode = 0;
  std::uint64_t faultingAddress = 0;
  bool isInside = false;
};

/// For jumps through a pointer: pairs of a target and its translation, by the target's low bits.
inline constexpr size_t jumpTableSize = 16384;
using JumpTable = std::array<std::array<std::uint64_t, 2>, jumpTableSize>;

// NOLINTBEGIN(readability-identifier-naming): the assembly names them too.
extern "C" {
extern Gate lockgap_gate;
extern JumpTable lockgap_jumps;
/// Translated code calls these on the host's stack, having saved its own.
void lockgap_check_access();
void lockgap_pause();
/// It jumps to these.
void lockgap_jump_to_target();
void lockgap_leave();
/// Whoever runs the code defines this. True makes it return with Exit::Access. It must keep all
/// registers but rax, the vector registers too.
[[gnu::no_caller_saved_registers]] bool lockgap_must_stop_at_access();
}
// NOLINTEND(readability-identifier-naming)

inline constexpr Gate& gate = lockgap_gate;
inline constexpr Cpu& cpu = lockgap_gate.cpu;

/// Runs the gate's CPU from its `resumeAt`. A fault in it ends the run, not the process.
Exit enterTranslatedCode();

} // namespace lockgap::explore
