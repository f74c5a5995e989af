#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockgap {

/// Names a cache entry after everything that went into it (128-bit FNV-1a).
class Fingerprint {
public:
  Fingerprint& add(std::string_view text);
  /// The contents of a file, or the names and contents of a folder's files. Absence counts too.
  Fingerprint& addContents(const std::filesystem::path& path);
  /// Path, size and time: for files that are too large to read on every run.
  Fingerprint& addIdentity(const std::filesystem::path& path);

  [[nodiscard]] std::string hex() const;

private:
  void mix(std::string_view bytes);

  __uint128_t state_ = (__uint128_t{0x6c62272e07bb0142} << 64U) | 0x62b821756295c58dU;
};

} // namespace lockgap
