#include "analyzer/engines/trace/boot.h"

namespace lockgap {

void Boot::addTo(Report& report, const std::string& prefix) const {
  for (const std::string& problem : problems)
    report.markIncomplete(prefix + problem);
  for (const std::string& note : notes)
    report.notes.push_back(prefix + note);
  for (const Crash& crash : crashes)
    report.addCrash(crash);
}

} // namespace lockgap
