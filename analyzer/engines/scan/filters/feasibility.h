#pragma once

#include "analyzer/engines/scan/paths.h"

#include <memory>

namespace lockgap::scan {

/// Asks Z3 whether the branches along a call path can all go the way that it needs.
class Feasibility {
public:
  explicit Feasibility(const Contexts& contexts);
  ~Feasibility();
  Feasibility(const Feasibility&) = delete;
  Feasibility& operator=(const Feasibility&) = delete;

  /// Whether the access at its end can be reached without `lock`. Also true if Z3 gives up.
  bool mayHappen(const Path& path, Text lock);

  [[nodiscard]] unsigned questions() const { return questions_; }
  [[nodiscard]] unsigned givenUp() const { return givenUp_; }

private:
  struct Solver;

  const Contexts& contexts_;
  std::unique_ptr<Solver> solver_;
  unsigned questions_ = 0;
  unsigned givenUp_ = 0;
};

} // namespace lockgap::scan
