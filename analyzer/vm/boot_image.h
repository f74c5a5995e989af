#pragma once

#include "analyzer/kernel/kernel.h"

namespace lockgap {

/// The file for QEMU's -kernel. An emulated CPU takes seconds to decompress a kernel, so this is a
/// cached uncompressed copy if the kernel can boot from one.
std::filesystem::path bootImage(const Kernel& kernel);

} // namespace lockgap
