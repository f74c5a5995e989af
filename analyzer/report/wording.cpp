#include "analyzer/report/wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap {

std::string printable(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n'; }, '?');
  // Terminals also obey U+0080 to U+009F.
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '\xc2' && (static_cast<unsigned char>(text[at + 1]) & 0xe0U) == 0x80U)
      text.replace(at, 2, "?");
  }
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace lockgap
