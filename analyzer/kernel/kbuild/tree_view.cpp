#include "analyzer/kernel/kbuild/tree_view.h"

#include "analyzer/kernel/kbuild/toolchain.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

void linkFolder(const fs::path& tree, const fs::path& view, const fs::path& folder,
                const std::string& architecture) {
  fs::create_directories(view / folder);
  for (const auto& entry : fs::directory_iterator(tree / folder)) {
    const fs::path name = folder / entry.path().filename();
    // Kbuild refuses to build elsewhere from a tree that has any of these.
    const bool isLeftByBuild = name == ".config" || name == "include/config" ||
                               name == "include/generated" ||
                               name == architecture + "/include/generated";
    if (name == "include" || name == "arch" || name == architecture ||
        name == architecture + "/include")
      linkFolder(tree, view, name, architecture);
    else if (!isLeftByBuild && name != buildInView && !fs::is_symlink(view / name))
      fs::create_symlink(entry.path(), view / name);
  }
}

} // namespace

void linkView(const fs::path& tree, const fs::path& view, const Architecture& architecture) {
  linkFolder(tree, view, {}, architecture.folder);
  fs::create_directories(view / buildInView);
}

Command makeInView(const fs::path& view, const Architecture& architecture) {
  Command make = makeFor(view, architecture);
  make.arguments.push_back(std::string("O=") + buildInView);
  return make;
}

} // namespace lockgap
