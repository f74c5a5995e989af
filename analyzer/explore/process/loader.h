#pragma once

#include "analyzer/explore/process/address_space.h"
#include "analyzer/explore/x86/gate.h"

#include <string>

namespace lockgap::explore {

/// Does what execve() does, but into `space`, and returns the registers to start with. `preload` is
/// an open descriptor of the library that the dynamic loader is to load first.
Cpu load(AddressSpace& space, const std::filesystem::path& program,
         const std::vector<std::string>& arguments, int preload);

} // namespace lockgap::explore
