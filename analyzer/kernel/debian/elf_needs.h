#pragma once

#include <string>
#include <vector>

namespace lockgap {

/// What must be there for a program or a library to load.
struct ElfNeeds {
  std::string loader;
  std::vector<std::string> libraries;
  /// Where it looks for them first.
  std::vector<std::string> folders;
};

/// For any architecture. Empty for a static program, and for what is no ELF file.
ElfNeeds elfNeeds(std::string bytes);

} // namespace lockgap
