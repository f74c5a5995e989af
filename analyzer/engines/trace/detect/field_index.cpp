#include "analyzer/engines/trace/detect/field_index.h"

#include <algorithm>

namespace lockgap {

FieldIndex::FieldIndex(const Trace& trace) {
  for (const TracedModule& module : trace.modules()) {
    for (const Site& site : module.table.sites) {
      if (site.isAccess())
        noteUsage(site.name, site);
    }
  }
  for (const AccessClass& access : trace.classes()) {
    Use& use = fields_[*access.field];
    if (access.field != &access.site->name)
      noteUsage(*access.field, *access.site);
    use.sitesRun.insert(access.place());
    for (const Hold& hold : access.locks) {
      LockUse& lock = use.locks[*hold.name];
      lock.sites.insert(access.place());
      lock.isDrivers |= !hold.isCores();
      if (!access.isWrite() && !hold.isCores())
        lock.reads.insert(access.place());
    }
  }
}

void FieldIndex::noteUsage(const std::string& field, const Site& site) {
  const std::string function = site.frames.empty() ? "" : site.frames.front().function;
  const bool isWrite = site.kind == Site::Kind::Write;
  fields_[field].usage.add(function, isWrite, site.traits);
  // A write stands for the reads that follow it.
  if (isWrite && site.has(Trait::Repeated))
    fields_[field].usage.add(function, false, site.traits);
}

const FieldIndex::Use& FieldIndex::useOf(const std::string& field) const {
  static const Use unused;
  const auto found = fields_.find(field);
  return found == fields_.end() ? unused : found->second;
}

std::optional<Guard> FieldIndex::guardOf(const std::string& field) const {
  const Use& use = useOf(field);
  // The core's locks cover whole callbacks, so they would win by count alone.
  const auto best = std::ranges::max_element(use.locks, {}, [](const auto& lock) {
    return std::pair(lock.second.isDrivers, lock.second.sites.size());
  });
  if (best == use.locks.end())
    return std::nullopt;
  return Guard{best->first, static_cast<unsigned>(best->second.sites.size()),
               static_cast<unsigned>(use.sitesRun.size())};
}

unsigned FieldIndex::sitesUnder(const std::string& field, const std::string& lock) const {
  const auto& locks = useOf(field).locks;
  const auto found = locks.find(lock);
  return found == locks.end() ? 0 : found->second.sites.size();
}

bool FieldIndex::isReadAgainUnder(const std::string& field, const Frame& read,
                                  const std::string& lock) const {
  const auto& locks = useOf(field).locks;
  const auto found = locks.find(lock);
  return found != locks.end() && std::ranges::any_of(found->second.reads, [&](const Frame& again) {
           return again.function == read.function && again.line > read.line;
         });
}

} // namespace lockgap
