#include "analyzer/kernel/kbuild/source_set.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/module_place.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <set>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

bool isBuildProduct(const fs::path& file) {
  const std::string name = file.filename();
  return std::ranges::any_of(std::array{".o", ".ko", ".ko.xz", ".ko.zst", ".ko.gz", ".mod",
                                        ".mod.c", ".a", ".cmd", ".o.d", "Module.symvers",
                                        "modules.order"},
                             [&](const char* ending) { return name.ends_with(ending); });
}

std::vector<std::string> quotedIncludes(std::string_view text) {
  constexpr std::string_view directive = "include";
  std::vector<std::string> names;
  for (size_t at = text.find(directive); at != std::string_view::npos;
       at = text.find(directive, at + 1)) {
    const size_t open = text.find_first_not_of(" \t", at + directive.size());
    if (open != std::string_view::npos && text[open] == '"') {
      names.emplace_back(text.substr(open + 1, text.find_first_of("\"\n", open + 1) - open - 1));
    }
  }
  return names;
}

/// Adds a file, and the files that it includes by a relative name.
void addFile(SourceSet& set, const fs::path& name) {
  const fs::path file = set.root / name;
  std::error_code unusable;
  if (set.files.contains(name) || isBuildProduct(name) || !fs::is_regular_file(file, unusable) ||
      fs::file_size(file) > limits::source.bytes()) {
    return;
  }
  set.bytes += fs::file_size(file);
  checkSize(set.root, set.bytes, limits::moduleFolder);
  const std::string& text = set.files[name] = readFile(file);
  for (const std::string& included : quotedIncludes(text)) {
    if (!included.starts_with('/')) {
      addFile(set, (name.parent_path() / included).lexically_normal());
    }
  }
}

void addTree(SourceSet& set, const fs::path& name) {
  std::error_code unusable;
  if (!fs::is_directory(set.root / name, unusable)) {
    addFile(set, name);
    return;
  }
  const fs::path real = fs::canonical(set.root / name);
  for (const auto& entry : fs::directory_iterator(set.root / name, unusable)) {
    const fs::path child = (name / entry.path().filename()).lexically_normal();
    if (entry.is_directory(unusable)) {
      const bool hidden = child.filename().string().starts_with('.');
      const bool leadsBack = (real / "").string().starts_with((fs::canonical(entry) / "").string());
      const bool kernelTree = fs::exists(entry.path() / "include/linux/kconfig.h", unusable);
      if (hidden || leadsBack || kernelTree) {
        continue;
      }
    }
    addTree(set, child);
  }
}

/// Follows words such as -I$(src)/../include and ../common/util.o out of the directory.
void addNeighbours(SourceSet& set, const std::string& makefile) {
  for (const std::string& word : makefileWords(makefile)) {
    if (const size_t at = word.find("../"); at != std::string::npos) {
      fs::path name = fs::path(word.substr(at)).lexically_normal();
      if (name.extension() == ".o") {
        name.replace_extension(".c");
      }
      const bool isAncestor = name.string().find_first_not_of("./") == std::string::npos;
      if (!isAncestor) {
        addTree(set, name);
      }
    }
  }
}

/// A driver copied out of a kernel tree says obj-$(CONFIG_X), which this kernel may not set to m.
std::vector<std::string> settingsToBuild(const std::string& makefile, const Kernel& kernel) {
  constexpr std::string_view prefix = "obj-$(";
  std::vector<std::string> settings;
  for (const std::string& word : makefileWords(makefile)) {
    if (word.starts_with("obj-m")) {
      return {};
    }
    if (word.starts_with(prefix)) {
      const std::string option = word.substr(prefix.size(), word.find(')') - prefix.size());
      if (kernel.has(option) && kernel.config.at(option) == "m") {
        return {};
      }
      settings.push_back(option + "=m");
    }
  }
  return settings;
}

/// For each folder, the objects and subfolders that it must build.
using BuildGoals = std::map<fs::path, std::set<std::string>>;

BuildGoals findGoals(const SourceSet& set, const std::vector<std::string>& modules) {
  std::map<fs::path, std::string> makefiles;
  for (const auto& [name, text] : set.files) {
    for (fs::path folder = name.parent_path(); !folder.empty() && !makefiles.contains(folder);
         folder = folder.parent_path()) {
      const fs::path file = kbuildFileIn(set.root / folder);
      makefiles[folder] = file.empty() ? "" : readFile(file);
    }
  }
  BuildGoals goals;
  for (const std::string& module : modules) {
    bool found = false;
    for (const auto& [folder, makefile] : makefiles) {
      if (const auto line = moduleObject(makefile, module); line && !found) {
        goals[folder].insert(line->object);
        found = true;
      }
    }
    if (!found) {
      throw Error("no Makefile beside the profile's sources builds a module named '" + module + "'",
                  "Check the profile's `modules` and `sources` against " + set.root.string() + ".");
    }
  }
  return goals;
}

/// Has each folder built from the nearest one above it, whose subdir-ccflags it may need.
void linkFolders(BuildGoals& goals) {
  goals.try_emplace("");
  for (const auto& [folder, objects] : goals) {
    if (folder.empty()) {
      continue;
    }
    fs::path parent = folder.parent_path();
    while (!goals.contains(parent)) {
      parent = parent.parent_path();
    }
    goals[parent].insert((parent.empty() ? folder : folder.lexically_relative(parent)) / "");
  }
}

/// Out of tree, $(srctree) holds only the headers, and the drivers are in our copy.
std::string relocatedMakefile(const fs::path& file) {
  std::string text = replaceAll(readFile(file), "$(srctree)/$(src)", "$(src)");
  for (const char* top : {"drivers/", "fs/", "net/", "sound/"}) {
    text =
        replaceAll(text, std::string("$(srctree)/") + top, std::string("$(KBUILD_EXTMOD)/") + top);
  }
  return text;
}

std::string kconfigHeader(const std::vector<std::string>& settings) {
  std::string header;
  for (const std::string& setting : settings) {
    const std::string option = setting.substr(0, setting.find('='));
    const std::string value = setting.substr(option.size() + 1);
    header += fmt::format("#undef {0}\n#undef {0}_MODULE\n", option);
    if (value == "m") {
      header += fmt::format("#define {}_MODULE 1\n", option);
    } else if (value != "n") {
      header += fmt::format("#define {} {}\n", option, value == "y" ? "1" : value);
    }
  }
  return header;
}

void applyEdit(SourceSet& set, const SourceEdit& edit) {
  const auto file = set.files.find(edit.file);
  if (file == set.files.end() || file->second.find(edit.find) == std::string::npos) {
    throw Error("the profile edits '" + edit.find + "' in " + edit.file +
                    ", but its sources have no such text",
                "Check the profile's `[[edit]]` against " + set.root.string() + ".");
  }
  file->second = replaceAll(file->second, edit.find, edit.replace);
}

/// Reports quote what was compiled, and after an edit the tree does not have that.
fs::path lastingCopy(const SourceSet& set) {
  constexpr size_t copiesKept = 32;
  Fingerprint print;
  for (const auto& [name, text] : set.files) {
    print.add(name.native()).add(text);
  }
  fs::path copy = cacheEntry(fs::path("edited") / print.hex(), [&](const fs::path& folder) {
    for (const auto& [name, text] : set.files) {
      if (*name.begin() != "..") {
        writeFile(folder / name, text);
      }
    }
  });
  pruneOldest(copy.parent_path(), copiesKept);
  return copy;
}

} // namespace

SourceSet directorySources(const fs::path& directory, const Kernel& kernel, bool hasOwnBuild) {
  SourceSet set{.root = directory, .hasOwnBuild = hasOwnBuild};
  addTree(set, ".");
  const fs::path kbuildFile = kbuildFileIn(directory);
  if (kbuildFile.empty()) {
    return set;
  }
  const std::string makefile = withUnixLineEnds(readFile(kbuildFile, limits::source));
  set.files[kbuildFile.filename()] = makefile;
  addNeighbours(set, makefile);
  if (!set.hasOwnBuild) {
    set.makeVariables = settingsToBuild(makefile, kernel);
  }
  return set;
}

SourceSet inTreeSources(const fs::path& tree, const InTreeRequest& request) {
  SourceSet set{tree, {}, {}};
  for (const std::string& pattern : request.sources) {
    for (const fs::path& match : matchingPaths(tree, pattern)) {
      addTree(set, match.lexically_relative(tree));
    }
  }
  if (set.files.empty()) {
    throw Error("none of " + join(request.sources, ", ") + " is in " + tree.string(),
                "Check the profile's `sources`: files move between kernel versions.");
  }

  for (const SourceEdit& edit : request.edits) {
    applyEdit(set, edit);
  }

  BuildGoals goals = findGoals(set, request.modules);
  linkFolders(goals);
  for (const auto& [folder, objects] : goals) {
    const std::string original =
        folder.empty() ? "" : relocatedMakefile(kbuildFileIn(tree / folder));
    set.files[folder / "Kbuild"] = fmt::format("{}\nobj-y :=\nobj-m := {}\n", original,
                                               join({objects.begin(), objects.end()}, " "));
  }

  // A driver's tracepoint header names itself relative to include/trace, and those in
  // include/trace/events name a driver's headers relative to there, so both folders must exist.
  set.files["include/trace/events/lockgap_kconfig.h"] = kconfigHeader(request.kconfig);
  set.files["Kbuild"] += "subdir-ccflags-y += -I$(KBUILD_EXTMOD)/include/trace "
                         "-idirafter $(KBUILD_EXTMOD)/include/trace/events "
                         "-include $(KBUILD_EXTMOD)/include/trace/events/lockgap_kconfig.h\n";
  for (const std::string& setting : request.kconfig) {
    set.makeVariables.push_back(setting.ends_with("=n") ? setting.substr(0, setting.size() - 1)
                                                        : setting);
  }
  if (!request.edits.empty()) {
    set.root = lastingCopy(set);
  }
  return set;
}

bool linksIntoKernel(const fs::path& folder, const std::string& module, const Kernel& kernel) {
  const fs::path makefile = kbuildFileIn(folder);
  const auto line = makefile.empty() ? std::nullopt : moduleObject(readFile(makefile), module);
  if (!line) {
    return false;
  }
  const std::string condition = line->condition();
  return condition == "y" || (kernel.has(condition) && kernel.config.at(condition) == "y");
}

} // namespace lockgap
