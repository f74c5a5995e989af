#include "analyzer/engines/check/advised.h"

#include "analyzer/base/finding/quoting.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/engines/scan/scan.h"
#include "analyzer/engines/trace/analyze.h"

namespace lockgap {
namespace {

void linkInto(const Summaries& modules, scan::Program& program) {
  for (const auto& [module, summaries] : modules) {
    for (const std::string& bytes : summaries) {
      if (std::optional<summary::Unit> unit = summary::decode(bytes)) {
        unit->module = unit->texts.size();
        unit->texts.push_back(module);
        program.add(std::move(*unit));
      }
    }
  }
  program.link();
}

} // namespace

std::vector<Finding> suspectsIn(const Summaries& summaries) {
  scan::Program program;
  linkInto(summaries, program);
  return scan::analyse(program, {.all = true}).findings;
}

Report advised(Recorded recorded, const LockTable& before) {
  Report& report = recorded.report;
  scan::Program program;
  linkInto(recorded.summaries, program);
  LockTable table = scan::adviseFrom(program, before, report.findings);
  SourceQuoter quoter(std::bind_front(compiledSource, std::cref(recorded.sources)));
  for (Finding& finding : report.findings) {
    if (finding.hasLostLock)
      quoter.quote(finding);
  }
  // A lock counts if the source shows it on every path, and the run does not contradict that.
  for (const auto& [key, locks] : report.lockTable.rows()) {
    table.mention(key);
    table.note(key, locks);
  }
  for (const LockTable::Key& key : recorded.sites)
    table.mention(key);
  report.lockTable = std::move(table);
  return std::move(report);
}

} // namespace lockgap
