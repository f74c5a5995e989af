#pragma once

#include "analyzer/base/support/files.h"
#include "analyzer/engines/scan/input/preambles.h"

#include <mutex>
#include <set>

namespace lockgap::scan {

/// What one run of the compiler gave.
struct Compiled {
  bool hasSucceeded = false;
  /// The first.
  std::string error;
  /// As the compiler named them.
  std::set<std::string> headers;
};

/// A preamble, which is compiled once.
struct Precompiled {
  Preamble preamble;
  TemporaryDirectory folder;
  std::once_flag once;
  Compiled result;

  [[nodiscard]] std::filesystem::path file() const { return folder.path() / "preamble.pch"; }
};

/// Runs clang with the plugin of `scan`. Several threads may use it at once.
class Compiler {
public:
  /// `knowledge` is the user's folder of rules, if any.
  Compiler(const sources::Sources& sources, std::filesystem::path knowledge)
      : sources_(sources), knowledge_(std::move(knowledge)) {}

  /// Unless that has been done. `job` is one of its users.
  void precompile(const sources::CompileJob& job, Precompiled& precompiled) const;
  /// Writes the job's summary to `output`. `precompiled` may be nothing.
  Compiled summarise(const sources::CompileJob& job, Precompiled* precompiled,
                     const std::filesystem::path& output) const;

private:
  [[nodiscard]] Compiled run(const sources::CompileJob& job, const std::filesystem::path& output,
                             bool precompiles) const;

  const sources::Sources& sources_;
  std::filesystem::path knowledge_;
};

} // namespace lockgap::scan
