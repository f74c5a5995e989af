#include "analyzer/kernel/stock_kernel.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/apt.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// Real package names change with every update; these depend on the current ones.
const std::map<std::string, std::string> headersMetapackages = {
    {"6.1", "linux-headers-amd64"},
    {"6.12", "linux-headers-6.12-amd64"},
};

constexpr std::string_view headersPrefix = "linux-headers-";

void withApt(const std::function<void(const Apt&)>& fetch) {
  Apt apt;
  try {
    fetch(apt);
  } catch (const Error&) {
    const TemporaryDirectory lists;
    apt.usePrivateLists(lists.path());
    fetch(apt);
  }
}

void unpackKernel(const Apt& apt, const std::string& series, const fs::path& root) {
  const DebianPackage meta = apt.require(headersMetapackages.at(series));
  if (!meta.version.starts_with(series + ".") || meta.dependencies.empty()) {
    throw Error("apt offers Linux " + meta.version + " where Debian 12 has " + series,
                "On another distribution use --kernel host, or --kernel DIR.");
  }
  const DebianPackage headers = apt.require(meta.dependencies.front());
  const std::string release = headers.name.substr(headersPrefix.size());
  std::vector<DebianPackage> packages = {apt.require("linux-image-" + release), headers};
  for (const std::string& name : headers.dependencies) {
    if (name.starts_with(headersPrefix) || name.starts_with("linux-kbuild-")) {
      packages.push_back(apt.require(name));
    }
  }
  progress("downloading Linux " + release + " (first use only)");
  apt.unpack(packages, root);

  const fs::path makefile = root / "usr/src" / headers.name / "Makefile";
  writeFile(makefile, replaceAll(readFile(makefile), "/usr/src/", "../"));
  writeFile(root / "release", release);
  writeFile(root / "version", headers.version);
}

void unpackSource(const Apt& apt, const std::string& series, const std::string& version,
                  const fs::path& tree) {
  const std::string name = "linux-source-" + series;
  // The archive drops old versions. Drivers of a later one in the same series still build.
  const auto exact = apt.find(name + "=" + version);
  const DebianPackage package = exact ? *exact : apt.require(name);
  progress("downloading the source of Linux " + package.version + " (first use only)");
  const fs::path unpacked = tree / "package";
  apt.unpack({package}, unpacked);

  progress("unpacking the source");
  executeOrFail({{"tar", "-x", "-I", "xz -T0", "--strip-components=1", "--no-same-owner", "-f",
                  "package/usr/src/" + name + ".tar.xz"},
                 tree},
                "cannot unpack " + name,
                "It needs 1.6 GB in " + tree.parent_path().string() + ", and xz-utils.");
  fs::remove_all(unpacked);
}

} // namespace

bool isStockSeries(const std::string& name) {
  return headersMetapackages.contains(name);
}

StockKernel fetchStockKernel(const std::string& series) {
  const fs::path root = cacheEntry(fs::path("kernels") / series, [&](const fs::path& folder) {
    withApt([&](const Apt& apt) { unpackKernel(apt, series, folder); });
  });
  return {root, readFile(root / "release"), readFile(root / "version")};
}

fs::path fetchStockSource(const std::string& series, const std::string& version) {
  const std::string name = "linux-" + replaceAll(version, "~", "-");
  return cacheEntry(fs::path("sources") / name, [&](const fs::path& folder) {
    withApt([&](const Apt& apt) { unpackSource(apt, series, version, folder); });
  });
}

} // namespace lockgap
