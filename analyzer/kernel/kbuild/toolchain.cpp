#include "analyzer/kernel/kbuild/toolchain.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"

#include <thread>

namespace lockgap {

std::string llvmVersion() {
  return split(readFile(resource("llvm-version")), "\n").at(0);
}

std::filesystem::path clangProgram() {
  const char* clang = std::getenv("LOCKGAP_CLANG");
  return requireProgram(clang != nullptr && *clang != '\0' ? clang : "clang-" + llvmVersion());
}

std::string llvmTools() {
  for (const std::string& suffix : {"-" + llvmVersion(), std::string()}) {
    if (findProgram("ld.lld" + suffix) && findProgram("llvm-objcopy" + suffix))
      return "LLVM=" + (suffix.empty() ? "1" : suffix);
  }
  throw Error("this kernel needs LLVM's linker and binary tools, which are not installed",
              "Install the packages lld-" + llvmVersion() + " and llvm-" + llvmVersion() + ".");
}

Command makeFor(const std::filesystem::path& tree, const Architecture& architecture) {
  Command make{{"make", "-s",
                "-j" + std::to_string(std::max(1U, std::thread::hardware_concurrency())), "-C",
                tree, "ARCH=" + architecture.name}};
  if (!architecture.isHosts())
    make.arguments.push_back(llvmTools());
  make.mergeErrors = true;
  make.environment = {{"LC_ALL", "C"}};
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "KBUILD_OUTPUT", "KBUILD_EXTMOD",
                           "KCONFIG_CONFIG", "ARCH", "CROSS_COMPILE", "LLVM"})
    make.environment[name] = std::nullopt;
  return make;
}

} // namespace lockgap
