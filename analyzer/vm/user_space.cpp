#include "analyzer/vm/user_space.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/debian/archive.h"
#include "analyzer/vm/exercisers.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t rootsKept = 24;

std::vector<std::string> usualPackages() {
  std::vector<std::string> names = splitLines(readFile(resource("guest-packages.txt")));
  std::erase_if(names, [](const std::string& line) { return line.starts_with('#'); });
  return names;
}

} // namespace

UserSpace::UserSpace(const Architecture& architecture, const std::vector<std::string>& packages)
    : architecture_(architecture), exercisers_(resourceDirectory() / "guest") {
  std::string release = hostRelease();
  if (!architecture.isHosts()) {
    release = release.empty() ? "stable" : release;
    addRoot(release, usualPackages());
    exercisers_ = crossCompileExercisers(architecture, release);
  } else if (!release.empty()) {
    try {
      addRoot(release, usualPackages());
    } catch (const Error& error) {
      progress("the guest gets this machine's programs instead of Debian's", excerpt(error.what()));
    }
  }
  if (!roots_.empty() && !packages.empty())
    addRoot(release, packages);
}

void UserSpace::addRoot(const std::string& release, const std::vector<std::string>& packages) {
  const std::string key =
      Fingerprint().add(release).add(architecture_.name).add(join(packages, " ")).hex();
  roots_.push_back(cacheEntry(fs::path("guests") / key, [&](const fs::path& root) {
    const Archive archive(release, architecture_);
    progress("downloading the guest's programs (first use only)");
    archive.unpackWithDependencies(packages, root);
    pruneOldest(root.parent_path(), rootsKept);
  }));
  holds_.push_back(holdDirectory(roots_.back()));
}

std::optional<fs::path> UserSpace::find(const std::vector<fs::path>& paths) const {
  for (const fs::path& path : paths) {
    for (const fs::path& root : roots_) {
      if (std::error_code absent; fs::is_regular_file(root / path.relative_path(), absent))
        return root / path.relative_path();
    }
  }
  return std::nullopt;
}

} // namespace lockgap
