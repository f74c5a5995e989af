#include "analyzer/kernel/apt.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"

namespace lockgap {

namespace fs = std::filesystem;

std::optional<DebianPackage> parsePackageRecord(const std::string& text) {
  DebianPackage package;
  for (const std::string& line : splitLines(text.substr(0, text.find("\n\n")))) {
    const size_t colon = line.find(": ");
    const std::string field = line.substr(0, colon);
    const std::string value = colon == std::string::npos ? "" : line.substr(colon + 2);
    if (field == "Package") {
      package.name = value;
    } else if (field == "Version") {
      package.version = value;
    } else if (field == "Depends") {
      for (const std::string& dependency : split(value, ",")) {
        package.dependencies.push_back(split(dependency, " (|").at(0));
      }
    }
  }
  return package.version.empty() ? std::nullopt : std::optional(package);
}

std::vector<std::string> Apt::commandLine(std::vector<std::string> words) const {
  words.insert(words.begin() + 1, options_.begin(), options_.end());
  return words;
}

std::optional<DebianPackage> Apt::find(const std::string& request) const {
  return parsePackageRecord(
      execute({commandLine({"apt-cache", "show", "--no-all-versions", request})}).output);
}

DebianPackage Apt::require(const std::string& request) const {
  if (auto package = find(request)) {
    return *package;
  }
  throw Error("apt does not know the package " + request,
              "Check the network, and that apt's sources include Debian 12's main and security "
              "archives. Or use your own kernel: --kernel host, or --kernel DIR.");
}

void Apt::unpack(const std::vector<DebianPackage>& packages, const fs::path& root) const {
  const fs::path downloads = root / "downloads";
  fs::create_directories(downloads);
  std::vector<std::string> download = {"apt-get", "download", "-q", "-o", "Acquire::Retries=3"};
  for (const DebianPackage& package : packages) {
    download.push_back(package.name + "=" + package.version);
  }
  executeOrFail({commandLine(download), downloads}, "cannot download " + packages.at(0).name,
                "Check the network and the free space in " + root.parent_path().string() + ".");
  for (const fs::path& file : matchingPaths(downloads, "*.deb")) {
    executeOrFail({{"dpkg-deb", "-x", file, root}}, "cannot unpack " + file.filename().string(),
                  "Check the free space in " + root.parent_path().string() + ".");
  }
  fs::remove_all(downloads);
}

void Apt::usePrivateLists(const fs::path& directory) {
  progress("fetching fresh package lists");
  fs::create_directories(directory / "lists" / "partial");
  options_ = {"-o", "Dir::State::Lists=" + (directory / "lists").string(), "-o",
              "Dir::Cache=" + directory.string()};
  // One dead source fails the update, though the others arrived: the next lookup is the test.
  execute({commandLine({"apt-get", "update", "-q"})});
}

} // namespace lockgap
