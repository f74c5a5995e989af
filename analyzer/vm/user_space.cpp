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
    : architecture_(architecture), release_(hostRelease()),
      exercisers_(resourceDirectory() / "guest") {
  if (architecture.isHosts()) {
    addIfAvailable(usualPackages());
  } else {
    release_ = release_.empty() ? "stable" : release_;
    add(usualPackages());
    exercisers_ = crossCompileExercisers(architecture, release_);
  }
  if (roots_.empty())
    release_.clear();
  else if (!packages.empty())
    add(packages);
}

fs::path UserSpace::add(const std::vector<std::string>& packages) {
  if (release_.empty())
    throw Error("the guest cannot have Debian's packages on this machine",
                "Leave out --package, and --share a folder with the programs instead.");
  const std::string key =
      Fingerprint().add(release_).add(architecture_.name).add(join(packages, " ")).hex();
  roots_.push_back(cacheEntry(fs::path("guests") / key, [&](const fs::path& root) {
    const Archive archive(release_, architecture_);
    progress("downloading the guest's programs (first use only)");
    archive.unpackWithDependencies(packages, root);
    pruneOldest(root.parent_path(), rootsKept);
  }));
  holds_.push_back(holdDirectory(roots_.back()));
  return roots_.back();
}

void UserSpace::addIfAvailable(const std::vector<std::string>& packages) {
  if (release_.empty() || packages.empty())
    return;
  try {
    add(packages);
  } catch (const Error& error) {
    progress("the guest gets this machine's programs instead of Debian's", excerpt(error.what()));
  }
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
