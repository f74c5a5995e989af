#include "analyzer/kernel/kbuild/module_place.h"

#include "analyzer/base/support/files.h"

#include <algorithm>
#include <set>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

std::string makefileOf(const fs::path& folder) {
  const fs::path file = kbuildFileIn(folder);
  return file.empty() ? "" : readFile(file, limits::source);
}

/// All of a folder but the subfolders that Kbuild enters, which hold other modules.
std::set<std::string> wholeFolder(const fs::path& tree, const fs::path& folder) {
  const std::vector<ObjectLine> lines = objectLines(makefileOf(tree / folder));
  std::set<std::string> patterns = {folder / "*.*"};
  for (const auto& entry : fs::directory_iterator(tree / folder)) {
    const fs::path name = entry.path().filename();
    if (entry.is_directory() &&
        std::ranges::count(lines, name.string() + "/", &ObjectLine::object) == 0)
      patterns.insert(folder / name);
  }
  return patterns;
}

/// What words such as -I$(src)/include name, relative to the tree.
std::set<fs::path> includeFolders(const std::string& makefile, const fs::path& folder) {
  std::set<fs::path> folders;
  for (const std::string& word : makefileWords(makefile)) {
    const std::string path = word.substr(word.rfind(')') + 1);
    if (!path.starts_with('/'))
      continue;
    if (word.ends_with("$(src)" + path))
      folders.insert(fs::path(folder.string() + path + "/").lexically_normal().parent_path());
    else if (word.ends_with("$(srctree)" + path) && !path.starts_with("/include"))
      folders.insert(fs::path(path.substr(1) + "/").lexically_normal().parent_path());
  }
  return folders;
}

} // namespace

fs::path kbuildFileIn(const fs::path& folder) {
  for (const char* name : {"Kbuild", "Makefile"}) {
    if (fs::is_regular_file(folder / name)) {
      return folder / name;
    }
  }
  return {};
}

std::vector<ModulePlace> searchTree(const fs::path& tree,
                                    const std::function<bool(const ObjectLine&)>& isWanted) {
  std::vector<ModulePlace> places;
  for (const char* top : {"block", "crypto", "drivers", "fs", "lib", "net", "sound"}) {
    for (const fs::path& file : filesUnder(tree / top)) {
      if (file.filename() != "Makefile" && file.filename() != "Kbuild")
        continue;
      for (const ObjectLine& line : objectLines(readFile(file, limits::source))) {
        if (line.object.ends_with(".o") && isWanted(line))
          places.push_back({file.parent_path().lexically_relative(tree), line});
      }
    }
  }
  return places;
}

std::optional<ModulePlace> findPlace(const fs::path& tree, const std::string& module,
                                     const fs::path& likelyFolder) {
  for (fs::path folder = likelyFolder; !folder.empty(); folder = folder.parent_path()) {
    if (const auto line = moduleObject(makefileOf(tree / folder), module))
      return ModulePlace{folder, *line};
  }
  const std::vector<ModulePlace> places =
      searchTree(tree, [&](const ObjectLine& line) { return line.builds(module); });
  // What is always built in may share its name with a module.
  const auto best = std::ranges::min_element(
      places, {}, [](const ModulePlace& place) { return place.line.condition() == "y"; });
  return best == places.end() ? std::nullopt : std::optional(*best);
}

std::vector<std::string> sourcePatterns(const fs::path& tree, const ModulePlace& place) {
  const std::string makefile = makefileOf(tree / place.folder);
  const auto parts = partsOf(makefile, place.line.object);
  std::set<std::string> patterns;
  for (const std::string& part : parts.value_or(std::vector<std::string>())) {
    fs::path source = (place.folder / part).lexically_normal().replace_extension(".c");
    patterns.insert(source.parent_path() / "*.h");
    // Assembly, or C that Kbuild generates from files beside it.
    patterns.insert(fs::exists(tree / source) ? source : source.replace_filename("*.*"));
  }
  if (!parts)
    patterns = wholeFolder(tree, place.folder);
  for (const fs::path& folder : includeFolders(makefile, place.folder)) {
    patterns.insert(folder / "*.h");
    if (folder.filename() == "include")
      patterns.insert(folder);
  }
  std::erase_if(patterns,
                [&](const std::string& pattern) { return matchingPaths(tree, pattern).empty(); });
  return {patterns.begin(), patterns.end()};
}

} // namespace lockgap
