#pragma once

#include "analyzer/base/finding/finding.h"
#include "analyzer/base/support/files.h"
#include "analyzer/kernel/sources/compile_job.h"
#include "analyzer/kernel/sources/revision.h"

namespace lockgap::scan {

/// Today's compile jobs, made to read the C files and headers of a git revision.
class EarlierSources {
public:
  /// `checkout` is the folder that the jobs' root is, or is a copy of.
  EarlierSources(sources::Sources today, const std::filesystem::path& checkout,
                 const std::string& revision);

  [[nodiscard]] const sources::Sources& sources() const { return sources_; }
  /// Those of today's files. The frames have no function.
  [[nodiscard]] const std::vector<Frame>& changedLines() const { return changedLines_; }

private:
  void restore(const std::string& name, const std::string& contents);

  TemporaryDirectory copies_;
  sources::Sources sources_;
  std::vector<Frame> changedLines_;
};

} // namespace lockgap::scan
