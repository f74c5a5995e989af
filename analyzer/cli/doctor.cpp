#include "analyzer/cli/doctor.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/kbuild/toolchain.h"
#include "analyzer/vm/qemu.h"

#include <array>
#include <fmt/core.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

struct Tool {
  const char* program;
  const char* package;
  const char* purpose;
  bool required;
};

constexpr std::array tools = {
    Tool{"make", "make", "runs Kbuild", true},
    Tool{"ld", "binutils", "links modules", true},
    Tool{"gcc", "gcc", "configures a tree for scan --source", false},
    Tool{"flex", "flex", "configures a tree for scan --source", false},
    Tool{"bison", "bison", "configures a tree for scan --source", false},
    Tool{"bc", "bc", "configures a tree for scan --source", false},
    Tool{"xz", "xz-utils", "unpacks kernels", true},
    Tool{"mksquashfs", "squashfs-tools", "lets the guest load modules on demand", false},
    Tool{"zstd", "zstd", "lets Linux 6.12 boot faster", false},
};

Check checkTool(const Tool& tool) {
  const auto path = findProgram(tool.program);
  return {tool.program, path.has_value(), tool.required, path ? path->string() : tool.purpose,
          fmt::format("sudo apt-get install {}", tool.package)};
}

Check checkInstallation() {
  std::vector<std::string> missing;
  for (const char* part :
       {"lockgap-cc", "lockgap-pass.so", "lockgap-scan.so", "lockgap-explore.so", "llvm-version",
        "own-build", "page.html", "runtime-kmod", "guest/init", "profiles"}) {
    if (!fs::exists(resourceDirectory() / part)) {
      missing.emplace_back(part);
    }
  }
  return {"installation", missing.empty(), true,
          resourceDirectory().string() + (missing.empty() ? "" : " lacks " + join(missing, ", ")),
          "make"};
}

Check checkCache() {
  try {
    const fs::path cache = cacheDirectory();
    constexpr uintmax_t gigabyte = 1'000'000'000;
    const uintmax_t available = fs::space(cache).available / gigabyte;
    return {"cache", available >= 3, false,
            fmt::format("{} ({} GB free)", cache.string(), available),
            "free 3 GB for each kernel, or set XDG_CACHE_HOME"};
  } catch (const Error& error) {
    return {"cache", false, true, error.what(), error.nextStep()};
  }
}

Check checkHostKernel() {
  try {
    return {"host headers", true, false, findKernel({"host"}).buildTree, ""};
  } catch (const Error& error) {
    return {"host headers", false, false, "only --kernel host needs them", error.nextStep()};
  }
}

} // namespace

std::vector<Check> examineMachine() {
  std::vector<Check> checks = {checkInstallation(), checkCache()};
  if (checks.front().passed) {
    const std::string clang = "clang-" + llvmVersion();
    checks.push_back(checkTool({clang.c_str(), clang.c_str(), "compiles drivers", true}));
    const std::string lld = "lld-" + llvmVersion();
    checks.push_back(
        checkTool({("ld." + lld).c_str(), lld.c_str(), "links for another architecture", false}));
  }
  for (const Architecture& each : architectures()) {
    const std::string purpose = "runs guests for " + each.name;
    checks.push_back(
        checkTool({each.qemu.c_str(), each.qemuPackage.c_str(), purpose.c_str(), each.isHosts()}));
  }
  for (const Tool& tool : tools) {
    checks.push_back(checkTool(tool));
  }
  checks.push_back({"apt", findProgram("apt-get").has_value(), false,
                    "fetches the stock kernels and the guest's programs",
                    "use --kernel host or --kernel DIR"});
  const bool kvm = kvmLooksUsable();
  checks.push_back({"KVM", kvm, false, kvm ? "/dev/kvm" : "guests are emulated, which is slower",
                    "enable virtualisation, then: sudo adduser $USER kvm"});
  checks.push_back(checkHostKernel());
  return checks;
}

} // namespace lockgap
