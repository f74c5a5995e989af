#pragma once

#include "common/crew.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap::guest {

using Operands = std::vector<std::string>;

/// The `main` of every exerciser, whose command line is `MILLISECONDS OPERAND...`.
/// An exception from `exercise` becomes a message and a failing exit status.
int runExerciser(int argc, char** argv, std::string_view operandName,
                 const std::function<void(Clock::duration, const Operands&)>& exercise);

/// Writes one line, at once, for the workload script that reads the exerciser's output.
void tellScript(const std::string& line);

} // namespace lockgap::guest
