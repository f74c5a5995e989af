#include "analyzer/engines/trace/module_search.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {
namespace fs = std::filesystem;
namespace {

SiteTable readSiteTable(const fs::path& module) {
  return siteTableOfModule(readFile(module), module.string());
}

/// The kernel turns the dashes in a module's file name into underscores.
bool isFileOf(const LoggedModule& module, const fs::path& file) {
  return file.extension() == ".ko" && replaceAll(file.stem().string(), "-", "_") == module.name;
}

template <typename Iterator>
std::vector<fs::path> filesOf(const LoggedModule& module, const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (Iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       !error && entry != Iterator(); entry.increment(error)) {
    if (isFileOf(module, entry->path()))
      found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

std::vector<fs::path> filesToTry(const LoggedModule& module, const fs::path& log,
                                 const std::vector<fs::path>& given) {
  std::vector<fs::path> found;
  for (const fs::path& path : given) {
    if (!fs::exists(path))
      throw Error(fmt::format("--module {} does not exist", path.string()),
                  "Name an instrumented .ko file, or a folder that holds it.");
    if (fs::is_directory(path))
      std::ranges::copy(filesOf<fs::recursive_directory_iterator>(module, path),
                        std::back_inserter(found));
    else if (isFileOf(module, path))
      found.push_back(path);
  }
  if (found.empty())
    found = filesOf<fs::directory_iterator>(module, fs::absolute(log).parent_path());
  if (found.empty())
    found = filesOf<fs::directory_iterator>(module, module.directory);
  return found;
}

} // namespace

SiteTable findSiteTable(const LoggedModule& module, const fs::path& log,
                        const std::vector<fs::path>& given) {
  // A file that was given under another name is known by its build id.
  for (const fs::path& path : given) {
    if (fs::is_regular_file(path) && !isFileOf(module, path)) {
      if (SiteTable table = readSiteTable(path); table.buildId == module.buildId)
        return table;
    }
  }

  const std::vector<fs::path> files = filesToTry(module, log, given);
  if (files.empty())
    throw Error(fmt::format("{} needs {}.ko, which is neither beside it nor in {}", log.string(),
                            module.name, module.directory),
                "Copy the instrumented module that was loaded next to the log, or name it with "
                "--module.");
  for (const fs::path& file : files) {
    if (SiteTable table = readSiteTable(file); table.buildId == module.buildId)
      return table;
  }
  throw Error(fmt::format("{} does not match {}: it is another build than the one that was loaded",
                          files.front().string(), log.string()),
              "Name the module that was loaded with --module, or record again with this one.");
}

} // namespace lockgap
