#pragma once

#include "analyzer/vm/run_options.h"

namespace lockgap {

/// The workload that follows whatever devices appear.
std::filesystem::path anyWorkload();

/// A driver that is ready to run: built for its kernel, and with devices in its profile.
struct Subject {
  Target target;
  Kernel kernel;
  DriverBuild build;
};

/// Works out what the target's profile leaves open, and builds it. A driver with no device to run
/// on is an Error, before the build if a stock module tells.
Subject prepareSubject(Target target, const RunOptions& options);

} // namespace lockgap
