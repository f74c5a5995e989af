#include "analyzer/vm/module_disk.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/kernel/modules/module_index.h"

namespace lockgap {

std::filesystem::path moduleDisk(const Kernel& kernel) {
  namespace fs = std::filesystem;
  constexpr size_t disksKept = 8;
  if (!findProgram("mksquashfs")) {
    progress("the guest cannot load modules on demand: that needs the package squashfs-tools");
    return {};
  }
  const fs::path modules = indexedModules(kernel);
  return cacheEntry(
             "module-disks" / modules.filename(),
             [&](const fs::path& result) {
               pruneOldest(result.parent_path(), disksKept);
               // Uncompressed, since an emulated guest reads faster than it inflates.
               executeOrFail(
                   {{"bash", "-o", "pipefail", "-c",
                     R"(tar -ch -- * | mksquashfs - "$0" -tar -all-root -noI -noD -noF -no-duplicates)",
                     result / "image"},
                    modules},
                   "cannot put the modules of kernel " + kernel.release + " on a disk",
                   "Check the free space in " + cacheDirectory().string() + ".");
             }) /
         "image";
}

} // namespace lockgap
