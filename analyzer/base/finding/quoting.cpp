#include "analyzer/base/finding/quoting.h"

#include "analyzer/base/support/text.h"

namespace lockgap {

void SourceQuoter::quote(Finding& finding) {
  for (Access& access : finding.accesses) {
    const auto [file, added] = files_.try_emplace(access.place().file);
    if (added)
      file->second = numberedLines(read_(file->first));
    access.quote(file->second);
  }
}

} // namespace lockgap
