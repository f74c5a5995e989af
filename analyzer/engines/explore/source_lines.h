#pragma once

#include "analyzer/engines/explore/search/program.h"

#include <string>
#include <vector>

struct Dwfl_Module;

namespace lockgap::explore {

struct SourceLine {
  /// Empty for the function that the others were inlined into.
  std::string function;
  std::string file;
  unsigned line = 0;
};

/// The line of an instruction, and then those of the calls that were inlined to bring it there.
std::vector<SourceLine> sourceLinesOf(Dwfl_Module* module, Address code);

/// Whether it is a header of the system's, or the source of a language's own library.
bool isSystemSource(const std::string& file);

/// Without its version, and without the parameters of a C++ function.
std::string readableName(std::string symbol);

} // namespace lockgap::explore
