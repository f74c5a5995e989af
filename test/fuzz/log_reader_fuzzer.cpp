#include "analyzer/base/support/error.h"
#include "analyzer/engines/trace/log/log.h"

#include <cstdlib>

/// A log must be refused by an Error that names it, or else give no more than it holds and say if
/// its end is missing.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  try {
    const lockgap::Log log = lockgap::parseLog(input, "fuzzed.log");
    const std::string close{'C', 'N', 'K', '<', LOCKGAP_CHUNK_CLOSE};
    if (log.records.size() * sizeof(lockgap_record) > size ||
        (log.damage.empty() && input.find(close) == std::string_view::npos))
      std::abort();
  } catch (const lockgap::Error& error) {
    if (!std::string_view(error.what()).starts_with("fuzzed.log"))
      std::abort();
  }
  return 0;
}
