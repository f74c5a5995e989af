#include "analyzer/base/support/error.h"
#include "analyzer/kernel/targets/profile.h"

#include <cstdlib>

/// A profile must be usable, or else refused by an Error that names the file.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    const lockgap::Profile profile = lockgap::parseProfile({data, size}, "fuzzed.toml");
    if (profile.sources.empty() || profile.modules.empty() || profile.duration.value_or(1) < 1)
      std::abort();
  } catch (const lockgap::Error& error) {
    if (std::string_view(error.what()).find("fuzzed.toml") == std::string_view::npos)
      std::abort();
  }
  return 0;
}
