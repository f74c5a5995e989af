#include "analyzer/engines/scan/input/result_cache.h"

#include "analyzer/base/summary/archive.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/kernel/kbuild/kbuild.h"

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/utility.hpp>
#include <fmt/core.h>

#include <xxhash.h>

// What `scan` fills in. Traits are left out, as severity and advice have been worked out by then.
namespace lockgap {

template <typename Archive> void serialize(Archive& archive, Frame& frame) {
  archive(frame.function, frame.file, frame.line);
}

template <typename Archive> void serialize(Archive& archive, HeldLock& lock) {
  archive(lock.name, lock.isShared, lock.takenAt);
}

template <typename Archive> void serialize(Archive& archive, Access& access) {
  archive(access.isWrite, access.context, access.callPath, access.locks, access.helper,
          access.entryPoint, access.column, access.field);
}

template <typename Archive> void serialize(Archive& archive, Guard& guard) {
  archive(guard.lock, guard.lockedSites, guard.sites);
}

template <typename Archive> void serialize(Archive& archive, Rule& rule) {
  archive(rule.variable, rule.lock, rule.lockPlace, rule.declaredIn, rule.lockedContexts,
          rule.contexts, rule.statedBy, rule.weakBecause, rule.isSeeded);
}

template <typename Archive> void serialize(Archive& archive, Finding& finding) {
  archive(finding.variable, finding.evidence, finding.accesses, finding.missingLock,
          finding.explanation, finding.harm, finding.severity, finding.severityReason,
          finding.advice, finding.obstacle, finding.fixSide, finding.isFixedByField,
          finding.isFixedByMarking, finding.cause, finding.guard, finding.rule, finding.hidden);
}

template <typename Archive> void serialize(Archive& archive, LockTable::Key& key) {
  archive(key.function, key.field, key.isWrite);
}

template <typename Archive> void serialize(Archive& archive, Report& report) {
  auto rows = report.lockTable.rows();
  archive(report.findings, report.rules, report.hidden, report.stats, report.incompleteBecause,
          rows);
  for (const auto& [key, locks] : rows)
    report.lockTable.note(key, locks);
}

namespace scan {
namespace {

constexpr std::uintmax_t mostResultBytes = std::uintmax_t{1} << 30U;

} // namespace

ResultCache::ResultCache(const std::filesystem::path& knowledge, KernelSeries series)
    : folder_(cacheDirectory() / "results") {
  Fingerprint print;
  print.addIdentity(std::filesystem::read_symlink("/proc/self/exe"));
  print.addContents(resource("knowledge"));
  addUsersKnowledge(print, knowledge);
  tools_ = print.add(fmt::format("{}.{}", series.version, series.patchLevel)).hex();
}

Report ResultCache::reportOn(const Component& files, const Options& options) {
  Fingerprint print;
  print.add(tools_).add(
      fmt::format("{} {} {}", options.threshold.value_or(-1), options.all, options.listsRules));
  print.add(summary::bytesOf(options.seeds)).add(summary::bytesOf(options.tabulated));
  for (const Summarised* file : files)
    print.add(std::to_string(XXH3_64bits(file->summary.data(), file->summary.size())));
  const std::filesystem::path entry = folder_ / print.add(tools_).hex();

  // The time is that of the last use, which keeps it from being pruned.
  std::error_code absent;
  last_write_time(entry, std::filesystem::file_time_type::clock::now(), absent);
  const std::string stored = absent ? "" : readFile(entry);
  if (const auto bytes = summary::unsealed(stored)) {
    if (std::optional<Report> report = summary::recordOf<Report>(*bytes))
      return std::move(*report);
  }
  Program program;
  load(files, program);
  Report report = analyse(program, options);
  replaceFile(entry, summary::sealed(summary::bytesOf(report)));
  ++analysed_;
  return report;
}

void ResultCache::prune() const {
  if (analysed_ != 0)
    pruneToSize(folder_, mostResultBytes);
}

} // namespace scan
} // namespace lockgap
