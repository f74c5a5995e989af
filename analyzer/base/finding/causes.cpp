#include "analyzer/base/finding/causes.h"

#include "analyzer/base/support/fingerprint.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace lockgap {
namespace {

/// A file, a function, a field, and the kind of finding.
using Change = std::tuple<std::string, std::string, std::string, Hidden>;

Change changeOf(const Finding& finding, unsigned side, bool isEverywhere) {
  const Access& access = finding.accesses.at(side);
  const std::filesystem::path file = access.place().file;
  if (isEverywhere)
    return {file.parent_path(), "", finding.variable, finding.hidden};
  return {file, access.place().function, access.field, finding.hidden};
}

/// One fix changes all uses of one field, or one function in one way: it marks its accesses, or it
/// takes one lock.
std::string idFor(const Finding& finding) {
  constexpr size_t digits = 8;
  const auto [file, function, field, hidden] =
      changeOf(finding, finding.fixSide, finding.isFixedByField);
  const std::string edit = finding.isFixedByMarking ? "marking" : "lock " + finding.missingLock;
  const std::string remedy = finding.isFixedByField ? field : edit;
  // The leading digits of this hash depend little on the last bytes.
  return Fingerprint()
      .add(remedy)
      .add(function)
      .add(nameOf(hidden))
      .add(file)
      .add(remedy)
      .hex()
      .substr(0, digits);
}

} // namespace

std::vector<std::string> Cause::fields() const {
  std::vector<std::string> names;
  for (const Finding* finding : findings) {
    if (std::ranges::find(names, finding->variable) == names.end())
      names.push_back(finding->variable);
  }
  return names;
}

void assignCauses(std::vector<Finding>& findings) {
  // What each fix so far has changed: a field in one function, or with no function in all.
  std::map<Change, std::string> changed;
  for (Finding& finding : findings) {
    if (!finding.cause.empty())
      continue;
    const Change own = changeOf(finding, finding.fixSide, finding.isFixedByField);
    auto known = changed.find(changeOf(finding, finding.fixSide, true));
    if (known == changed.end())
      known = changed.find(changeOf(finding, 0, false));
    if (known == changed.end())
      known = changed.try_emplace(own, idFor(finding)).first;
    finding.cause = known->second;
  }
}

std::vector<Cause> causesOf(const std::vector<Finding>& findings) {
  std::vector<Cause> causes;
  std::map<std::string_view, size_t> positions;
  for (const Finding& finding : findings) {
    const auto [position, isNew] = positions.try_emplace(finding.cause, causes.size());
    if (isNew)
      causes.emplace_back();
    causes[position->second].findings.push_back(&finding);
  }
  std::ranges::stable_sort(causes, {},
                           [](const Cause& cause) { return cause.findings.front()->severity; });
  return causes;
}

} // namespace lockgap
