#include "analyzer/kernel/sources/inputs.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/source_tree.h"
#include "analyzer/kernel/sources/configured_tree.h"

#include <algorithm>
#include <set>

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> wholeKernel(const fs::path& tree, const Architecture& architecture) {
  std::vector<fs::path> paths = {architecture.folder, "block", "crypto", "drivers", "fs", "init",
                                 "io_uring",          "ipc",   "kernel", "lib",     "mm", "net",
                                 "security",          "sound", "virt"};
  std::erase_if(paths, [&](const fs::path& path) { return !fs::exists(tree / path); });
  return paths;
}

/// Kbuild may compile a folder's files from the Makefile of a folder above it.
std::vector<fs::path> foldersToList(const fs::path& tree, const Paths& paths) {
  std::set<fs::path> folders;
  for (fs::path folder : paths) {
    while (folder.has_parent_path() &&
           (!fs::is_directory(tree / folder) ||
            !(fs::exists(tree / folder / "Makefile") || fs::exists(tree / folder / "Kbuild"))))
      folder = folder.parent_path();
    if (fs::is_directory(tree / folder) && isPlainPath(tree.root_path() / folder))
      folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

bool isHostProgram(const fs::path& file) {
  const fs::path makefile = file.parent_path() / "Makefile";
  if (!fs::exists(makefile))
    return false;
  const std::string text = readFile(makefile);
  const size_t list = text.find("hostprogs");
  return list != std::string::npos &&
         text.substr(list, text.find('\n', list) - list).find(file.stem()) != std::string::npos;
}

bool isInMakefile(const fs::path& root, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    const std::string object = fs::path(name).replace_extension(".o").lexically_relative(folder);
    for (const char* makefile : {"Makefile", "Kbuild"}) {
      if (fs::exists(root / folder / makefile) &&
          readFile(root / folder / makefile).find(object) != std::string::npos)
        return true;
    }
  }
  return false;
}

/// Drivers for other processors often compile all the same, with the flags of a neighbour.
void addGuesses(Sources& sources, const Paths& paths) {
  const std::vector<CompileJob> listed = sources.jobs;
  for (const fs::path& path : paths) {
    // If Kbuild builds nothing under a path, the user has named it for the sake of these files.
    const bool isPartlyBuilt =
        std::ranges::any_of(listed, [&](const CompileJob& job) { return job.isUnder(path); });
    for (const fs::path& file : filesUnder(sources.root / path)) {
      const std::string name = file.lexically_relative(sources.root);
      const auto next = std::ranges::lower_bound(listed, name, {}, &CompileJob::name);
      if (file.extension() != ".c" || (next != listed.end() && next->name == name) ||
          isHostProgram(file))
        continue;
      const auto shared = [&](const CompileJob& job) {
        return std::ranges::mismatch(name, job.name).in1 - name.begin();
      };
      CompileJob job = *std::ranges::max_element(listed, {}, shared);
      std::erase_if(job.flags,
                    [](const std::string& flag) { return flag.starts_with("-DKBUILD_MODNAME="); });
      job.flags.push_back("-DKBUILD_MODNAME=\"" + file.stem().string() + "\"");
      job.flags.push_back("-I../" + fs::path(name).parent_path().string());
      job.source = "../" + name;
      job.isConfiguredOut = isPartlyBuilt && isInMakefile(sources.root, name);
      sources.jobs.push_back(std::move(job));
    }
  }
}

} // namespace

void withKernelTree(const KernelChoice& choice, const Paths& typed, const UseSources& use) {
  Sources sources;
  sources.root = sources.kernelRoot = checkedSourceTree(choice.source);
  const Architecture& architecture =
      choice.architecture != nullptr ? *choice.architecture : architectureOfTree(sources.root);
  if (typed.empty())
    throw Error("--source needs the paths to scan",
                "Add one or more, such as drivers/net/ethernet/intel.");
  Paths paths;
  for (const fs::path& path : typed)
    paths.push_back(pathInTree(sources.root, path));
  if (std::ranges::count(paths, ".") != 0)
    paths = wholeKernel(sources.root, architecture);
  for (const fs::path& path : paths) {
    if (std::ranges::none_of(filesUnder(sources.root / path),
                             [](const fs::path& file) { return file.extension() == ".c"; }))
      throw Error("there is no C file under " + (sources.root / path).string(),
                  "Name a folder with a driver's sources, or one of its .c files.");
  }

  ConfiguredTree configured(sources.root, architecture);
  const auto listJobs = [&](const std::vector<fs::path>& folders) {
    sources.jobs = configured.list(folders);
    nameJobs(sources);
  };
  listJobs(foldersToList(sources.root, paths));
  // Files that Kbuild does not build borrow another file's flags, and any will do.
  if (sources.jobs.empty())
    listJobs({"drivers/base"});
  if (sources.jobs.empty())
    throw Error("Kbuild lists no files in " + sources.root.string(),
                "Build the tree yourself, and scan it with -p compile_commands.json.");
  addGuesses(sources, paths);
  nameJobs(sources);
  keepUnder(sources, paths);
  use(sources);
}

} // namespace lockgap::sources
