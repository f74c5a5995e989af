#include "analyzer/base/support/error.h"
#include "analyzer/engines/trace/detect/coverage.h"
#include "test/engines/trace/recording.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace lockgap;
  static const Recording recording = variedRecording();
  static const std::vector<TracedModule> modules = recording.modules();
  const std::string input(data, size);

  // A fuzzer cannot guess checksums, so the input is also the payload of each kind of chunk.
  std::string bytes = logHeader();
  std::uint32_t sequence = 0;
  for (const auto kind : {LOCKGAP_CHUNK_MODULE, LOCKGAP_CHUNK_COUNTERS, LOCKGAP_CHUNK_RECORDS})
    bytes += chunk(kind, sequence++, input);
  Log log;
  try {
    log = parseLog(bytes + input, "fuzzed.log");
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("the limit for a log") == std::string_view::npos)
      std::abort();
    return 0;
  }
  if (log.modules.empty() || log.records.size() < size / sizeof(lockgap_record))
    std::abort();

  // Nor would it soon find records that refer to each other.
  for (const std::vector<lockgap_record>& more : {recording.records, recordsFrom(input)})
    log.records.insert(log.records.end(), more.begin(), more.end());
  const Trace trace(log, modules);
  for (const Detection& detection : detectRaces(trace)) {
    for (const Access& access : detection.finding.accesses) {
      if (access.callPath.empty())
        std::abort();
    }
  }
  functionsThatRan(trace);
  if (SitesRun none; coverageOf(trace, none).size() != modules.size())
    std::abort();
  return 0;
}
