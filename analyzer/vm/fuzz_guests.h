#pragma once

#include "analyzer/base/support/files.h"
#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/guest.h"
#include "analyzer/vm/runner.h"

namespace lockgap {

/// Empty for a plain build.
fuzz::Driver driverOf(const Runner& runner);
/// One for each driver, and for each series and architecture of the kernel.
std::filesystem::path cachedCorpusOf(const Runner& runner);

/// Starts the guests of one search. The plain driver is built when it is first needed.
class FuzzGuests {
public:
  FuzzGuests(Runner& runner, RunOptions options) : runner_(runner), options_(std::move(options)) {}

  std::unique_ptr<fuzz::Guest> operator()(fuzz::Purpose purpose);

private:
  Runner& runner_;
  RunOptions options_;
  TemporaryDirectory scratch_;
  std::optional<Runner> plain_;
  unsigned searches_ = 0;
};

} // namespace lockgap
