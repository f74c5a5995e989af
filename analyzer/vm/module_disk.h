#pragma once

#include "analyzer/kernel/kernel.h"

namespace lockgap {

/// A squashfs image of the kernel's /lib/modules/RELEASE, from which the guest loads modules on
/// demand. Unlike a shared folder, a disk still works after the guest has been suspended.
/// Empty if this machine cannot make one.
std::filesystem::path moduleDisk(const Kernel& kernel);

} // namespace lockgap
