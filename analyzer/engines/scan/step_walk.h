#pragma once

#include "analyzer/engines/scan/flow/path_facts.h"
#include "analyzer/engines/scan/program.h"

#include <functional>

/// Questions about the order of the steps within one function.
namespace lockgap::scan {

using StepTest = std::function<bool(Index step)>;

/// For each step, whether a path leads to it from the step `start`. A path stops after a step that
/// `ends` it, and takes no branch that contradicts the facts.
std::vector<bool> reachedFrom(const Function& function, Index start, const StepTest& ends = {},
                              const PathFacts& facts = {});

/// For each step, whether only some sides of the first branch after the step `test` lead to it.
std::vector<bool> decidedBy(const Function& function, Index test);

} // namespace lockgap::scan
