#include "analyzer/kernel/targets/target.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/module_place.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

Error unknownProfile(const std::string& cause, const std::string& name) {
  const std::vector<std::string> names = profileNames();
  const auto meant = nearest(name, names);
  return {cause, (meant ? "Did you mean " + *meant + "? " : "") +
                     "The profiles are: " + join(names, ", ") + "."};
}

bool namesObjects(const fs::path& makefile) {
  const std::string text = makefile.empty() ? "" : readFile(makefile, limits::source);
  return text.find("obj-") != std::string::npos;
}

bool includesAnother(const fs::path& makefile) {
  return !makefile.empty() &&
         ("\n" + readFile(makefile, limits::source)).find("\ninclude ") != std::string::npos;
}

bool namesObjectsBelow(const fs::path& directory) {
  constexpr int deepest = 3;
  std::error_code unusable;
  for (auto entry = fs::recursive_directory_iterator(
           directory, fs::directory_options::skip_permission_denied, unusable);
       entry != fs::end(entry); entry.increment(unusable)) {
    if (entry.depth() >= deepest) {
      entry.disable_recursion_pending();
    }
    if ((entry->path().filename() == "Kbuild" || entry->path().filename() == "Makefile") &&
        entry->is_regular_file(unusable) && namesObjects(entry->path())) {
      return true;
    }
  }
  return false;
}

void checkModuleDirectory(const fs::path& directory, bool hasOwnBuild) {
  constexpr const char* advice =
      "Give a directory whose Kbuild file or Makefile has a line such as `obj-m += driver.o`.";
  const fs::path file = kbuildFileIn(directory);
  if (file.empty() && !hasOwnBuild) {
    throw Error(directory.string() + " is not a kernel module: it has no Kbuild file or Makefile",
                advice);
  }
  if (fs::exists(directory / "kernel/fork.c")) {
    throw Error(directory.string() + " is a whole kernel tree, not a module",
                "Give one driver's directory as the target, and a built tree to --kernel.");
  }
  if (!namesObjects(file) && !hasOwnBuild && !includesAnother(file)) {
    throw Error(directory.string() + " is not a kernel module: its " + file.filename().string() +
                    " has no obj-m line",
                advice);
  }
}

} // namespace

bool needsOwnBuild(const fs::path& directory) {
  const fs::path file = kbuildFileIn(directory);
  if (const fs::path dkms = directory / "dkms.conf"; fs::is_regular_file(dkms)) {
    return !namesObjects(file) ||
           ("\n" + readFile(dkms, limits::source)).find("\nPRE_BUILD") != std::string::npos;
  }
  return file.filename() == "Makefile" && !namesObjects(file) && !includesAnother(file) &&
         namesObjectsBelow(directory);
}

Target findTarget(const std::string& name, const std::string& borrowedProfile) {
  if (auto profile = findProfile(name)) {
    if (!borrowedProfile.empty()) {
      throw Error("--profile is for a directory, and '" + name + "' is itself a profile",
                  "Drop --profile, or write ./" + name + " if you mean a directory.");
    }
    return {profile->name, {}, *profile};
  }
  if (!fs::is_directory(name)) {
    if (isWord(name) && borrowedProfile.empty()) {
      return {.name = name, .isBareModule = true};
    }
    if (fs::exists(name)) {
      throw Error(name + " is a file, and neither a profile nor a module's directory",
                  "Give the directory that holds the driver's source and Kbuild file.");
    }
    throw unknownProfile("there is no profile or directory named '" + name + "'", name);
  }

  Target target;
  target.directory = fs::canonical(name);
  target.name = target.directory.filename();
  target.hasOwnBuild = needsOwnBuild(target.directory);
  checkModuleDirectory(target.directory, target.hasOwnBuild);
  if (!borrowedProfile.empty()) {
    const auto profile = findProfile(borrowedProfile);
    if (!profile) {
      throw unknownProfile("there is no profile named '" + borrowedProfile + "'", borrowedProfile);
    }
    target.profile = *profile;
  }
  return target;
}

} // namespace lockgap
