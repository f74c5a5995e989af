#include "analyzer/kernel/debian/stock_kernel.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/debian/kbuild_tools.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

fs::path entryName(const StockName& name, const Architecture& architecture) {
  return fs::path("kernels") /
         (name.text() + (architecture.isHosts() ? "" : "-" + architecture.name));
}

/// From 7.0 on the image and the modules have packages of their own. The newest version may have no
/// signed image yet.
std::vector<DebianPackage> imagePackages(const Archive& archive, const std::string& release) {
  if (const auto modules = archive.find("linux-modules-" + release))
    return {archive.require("linux-binary-unsigned-" + release), *modules};
  const auto image = archive.find("linux-image-" + release);
  return {image ? *image : archive.require("linux-image-" + release + "-unsigned")};
}

void unpackKernel(const Offer& offer, const Architecture& architecture, const fs::path& root) {
  const Archive& archive = *offer.archive;
  const DebianPackage headers = archive.require("linux-headers-" + offer.release);
  std::vector<DebianPackage> packages = imagePackages(archive, offer.release);
  packages.push_back(headers);
  std::string tools;
  for (const std::string& name : headers.dependencies) {
    if (name.starts_with("linux-headers-") || name.starts_with("linux-base-"))
      packages.push_back(archive.require(name));
    else if (name.starts_with("linux-kbuild-"))
      tools = name;
  }
  progress("downloading Linux " + offer.release + " (first use only)");
  archive.unpack(packages, root);
  unpackKbuildTools(architecture.isHosts() ? archive
                                           : Archive(archive.release(), hostArchitecture()),
                    tools, root);

  const fs::path makefile = root / "usr/src" / headers.name / "Makefile";
  writeFile(makefile, replaceAll(readFile(makefile), "/usr/src/", "../"));
  writeFile(root / "release", offer.release);
  writeFile(root / "version", headers.version);
}

void unpackSource(KernelSeries series, const std::string& version, const fs::path& tree) {
  const std::string name = "linux-source-" + series.text();
  Offers offers(hostArchitecture());
  // The archive drops old versions. Drivers of a later one in the same series still build.
  const auto [archive, package] = offers.findPackage(name, version);
  progress("downloading the source of Linux " + package.version + " (first use only)");
  const fs::path unpacked = tree / "package";
  archive->unpack({package}, unpacked);

  progress("unpacking the source");
  executeOrFail({{"tar", "-x", "-I", "xz -T0", "--strip-components=1", "--no-same-owner", "-f",
                  "package/usr/src/" + name + ".tar.xz"},
                 tree},
                "cannot unpack " + name,
                "It needs 1.8 GB in " + tree.parent_path().string() + ", and xz-utils.");
  fs::remove_all(unpacked);
}

fs::path latestFile(const Architecture& architecture) {
  return cacheDirectory() / entryName({}, architecture);
}

std::optional<KernelSeries> knownLatest(const Architecture& architecture) {
  return parseSeries(readSourceIfAny(latestFile(architecture)));
}

} // namespace

void updateLatest(const Architecture& architecture) {
  const KernelSeries series = Offers(architecture).choose({}).series;
  fs::create_directories(latestFile(architecture).parent_path());
  replaceFile(latestFile(architecture), series.text());
}

StockKernel fetchStockKernel(StockName name, const Architecture& architecture) {
  if (!name.series) {
    if (!knownLatest(architecture))
      updateLatest(architecture);
    name.series = knownLatest(architecture);
  }
  const fs::path root = cacheEntry(entryName(name, architecture), [&](const fs::path& folder) {
    Offers offers(architecture);
    unpackKernel(offers.choose(name), architecture, folder);
  });
  return {root, readFile(root / "release"), readFile(root / "version")};
}

KernelSeries nearestStockSeries(KernelSeries series, const Architecture& architecture) {
  return fs::exists(cacheDirectory() / entryName({series}, architecture))
             ? series
             : Offers(architecture).nearestTo(series);
}

fs::path fetchStockSource(KernelSeries series, const std::string& version) {
  return cacheEntry(fs::path("sources") / ("linux-" + replaceAll(version, "~", "-")),
                    [&](const fs::path& folder) { unpackSource(series, version, folder); });
}

} // namespace lockgap
