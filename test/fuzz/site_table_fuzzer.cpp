#include "analyzer/base/support/error.h"
#include "analyzer/engines/trace/log/site_table.h"

#include <cstdlib>

/// Any failure must be an Error that names the file.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    lockgap::parseSiteTable({data, size}, "fuzzed.ko");
  } catch (const lockgap::Error& error) {
    if (std::string_view(error.what()).find("fuzzed.ko") == std::string_view::npos)
      std::abort();
  }
  return 0;
}
