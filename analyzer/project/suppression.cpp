#include "analyzer/project/suppression.h"

#include <algorithm>
#include <fnmatch.h>

namespace lockgap {
namespace {

/// Equal text first, since the name of an array's elements has brackets.
bool fits(const std::string& pattern, const std::string& text) {
  return pattern.empty() || pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

} // namespace

bool Suppression::covers(const Finding& finding) const {
  // The other side of a static finding is only an example.
  const size_t sides = finding.evidence == Evidence::Static ? 1 : 2;
  return fits(field, finding.variable) &&
         std::any_of(finding.accesses.begin(), finding.accesses.begin() + sides,
                     [&](const Access& access) {
                       const Frame& place = access.place();
                       return fits(function, place.function) &&
                              (fits(file, place.file) || fits("*/" + file, place.file));
                     });
}

} // namespace lockgap
