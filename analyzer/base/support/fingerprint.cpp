#include "analyzer/base/support/fingerprint.h"

#include "analyzer/base/support/files.h"

#include <fmt/core.h>

namespace lockgap {

namespace fs = std::filesystem;

void Fingerprint::mix(std::string_view bytes) {
  constexpr __uint128_t prime = (__uint128_t{1} << 88U) | 0x13bU;
  for (const char byte : bytes) {
    state_ = (state_ ^ static_cast<unsigned char>(byte)) * prime;
  }
}

Fingerprint& Fingerprint::add(std::string_view text) {
  // The length keeps "ab", "c" apart from "a", "bc".
  mix(std::to_string(text.size()) + ":");
  mix(text);
  return *this;
}

Fingerprint& Fingerprint::addContents(const fs::path& path) {
  for (const fs::path& file : filesUnder(path)) {
    add(file.lexically_relative(path).string()).add(readFile(file));
  }
  return add("");
}

Fingerprint& Fingerprint::addIdentity(const fs::path& path) {
  std::error_code absent;
  return add(fmt::format("{} {} {}", path.string(), fs::file_size(path, absent),
                         fs::last_write_time(path, absent).time_since_epoch().count()));
}

std::string Fingerprint::hex() const {
  return fmt::format("{:032x}", state_);
}

} // namespace lockgap
