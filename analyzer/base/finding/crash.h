#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockgap {

/// A complaint of the guest's kernel.
struct Crash {
  /// Only an oops ends a task or the guest.
  enum class Kind : std::uint8_t { Oops, Warning, Sanitizer, StackDump };

  Kind kind = Kind::Warning;
  /// The same each time that it happens.
  std::string title;
  /// What the kernel printed the first time, without time stamps.
  std::string trace;
  unsigned count = 1;
  /// From `fuzz`: the file for `run --replay`, and whether that also crashes a driver without
  /// instrumentation.
  std::string reproducer;
  std::optional<bool> hasPlainDriverToo;
};

std::string_view nameOf(Crash::Kind kind);

} // namespace lockgap
