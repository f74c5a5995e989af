#include "analyzer/project/baseline.h"

#include "analyzer/support/files.h"
#include "analyzer/support/toml_file.h"

#include <algorithm>
#include <sstream>

namespace lockgap {
namespace {

/// Where each side lacks a lock of the other, either may be named the offender.
bool bothAreAtFault(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  return finding.evidence != Evidence::Static &&
         (other.locks.empty() || std::ranges::any_of(offender.locks, [&](const HeldLock& lock) {
            return lock.takenAt && !finding.accesses[1].holds(lock.name);
          }));
}

std::string quotedForToml(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

} // namespace

Baseline Baseline::read(const std::filesystem::path& file) {
  const TomlFile toml(readFile(file), file, "baseline",
                      "Mend it, or make a new one with --write-baseline.");
  toml.checkKeys(toml.table(), {"format", "known"});
  Baseline baseline;
  for (const toml::table* entry : toml.tables("known")) {
    toml.checkKeys(*entry, {"field", "function"});
    const auto& [field, function] =
        *baseline.offenders_.emplace(toml.text(*entry, "field"), toml.text(*entry, "function"))
             .first;
    if (field.empty() || function.empty())
      throw toml.errorAt(entry->source(), "an entry needs a 'field' and a 'function'");
  }
  return baseline;
}

void Baseline::write(const std::filesystem::path& file) const {
  std::string text =
      "# The races that lockgap knows of already. Delete an entry once it is fixed.\nformat = 1\n";
  for (const auto& [field, function] : offenders_)
    text += "\n[[known]]\nfield = " + quotedForToml(field) +
            "\nfunction = " + quotedForToml(function) + "\n";
  replaceFile(std::filesystem::absolute(file), text);
}

void Baseline::add(const Finding& finding) {
  offenders_.emplace(finding.variable, finding.accesses[0].place().function);
}

bool Baseline::knows(const Finding& finding) const {
  const auto has = [&](const Access& side) {
    return offenders_.contains({finding.variable, side.place().function});
  };
  return has(finding.accesses[0]) || (bothAreAtFault(finding) && has(finding.accesses[1]));
}

} // namespace lockgap
