#pragma once

#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/targets/target.h"

namespace lockgap {

/// The kernel whose Makefiles and modules tell what a bare module is. A small kernel cannot, as it
/// is built for what they tell.
Kernel referenceKernel(KernelChoice choice);

/// Gives a target that is only a module's name its sources, and the options and helper modules
/// that the kernel lacks for it. `forSmallKernel` leaves the helpers to that kernel's build.
void findSources(Target& target, const Kernel& reference, bool forSmallKernel);

} // namespace lockgap
