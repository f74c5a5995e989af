#pragma once

#include "analyzer/engines/explore/process/address_space.h"
#include "analyzer/engines/explore/x86/gate.h"

#include <string>

namespace lockgap::explore {

struct LoadedProgram {
  /// The registers to start the dynamic loader with.
  Cpu cpu;
  /// Where that goes when it is done: the program's _start.
  Address entry = 0;
};

/// Does what execve() does, but into `space`. `preload` is an open descriptor of the library that
/// the dynamic loader is to load first.
LoadedProgram load(AddressSpace& space, const std::filesystem::path& program,
                   const std::vector<std::string>& arguments, int preload);

} // namespace lockgap::explore
