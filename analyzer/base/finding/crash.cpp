#include "analyzer/base/finding/crash.h"

#include <array>

namespace lockgap {

std::string_view nameOf(Crash::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"oops", "warning", "sanitizer", "stack-dump"};
  return names.at(static_cast<size_t>(kind));
}

} // namespace lockgap
