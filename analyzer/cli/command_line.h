#pragma once

namespace lockgap {

/// Parses the arguments, runs the command that they name and returns its exit status.
int dispatch(int argc, char** argv);

} // namespace lockgap
