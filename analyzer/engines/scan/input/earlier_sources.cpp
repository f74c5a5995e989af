#include "analyzer/engines/scan/input/earlier_sources.h"

#include "analyzer/base/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lockgap::scan {

namespace fs = std::filesystem;

EarlierSources::EarlierSources(sources::Sources today, const fs::path& checkout,
                               const std::string& revision)
    : sources_(std::move(today)) {
  const sources::Revision old(checkout, revision);
  std::vector<std::string> names;
  std::set<fs::path> folders;
  for (const sources::CompileJob& job : sources_.jobs) {
    // A file that the build generates is taken to be the same.
    if (fs::exists(checkout / job.name) && !job.name.starts_with('/'))
      names.push_back(job.name);
    folders.insert(fs::path(job.name).parent_path());
  }
  const auto changed = old.changedFiles(names, [&](const fs::path& name) {
    return name.extension() == ".h" ||
           (name.extension() == ".c" && folders.contains(name.parent_path()));
  });
  for (const auto& [name, contents] : changed) {
    if (!contents) {
      const size_t count = numberedLines(readSourceIfAny(checkout / name)).size();
      for (unsigned line = 1; line <= count; ++line)
        changedLines_.push_back({"", name, line});
      continue;
    }
    const fs::path copy = copies_.path() / std::to_string(sources_.replaced.size());
    writeFile(copy, *contents);
    sources_.replaced[name] = copy;
    if (!fs::exists(checkout / name)) {
      restore(name, *contents);
    } else if (folders.contains(fs::path(name).parent_path())) {
      for (const unsigned line : old.changedLines(name))
        changedLines_.push_back({"", name, line});
    }
  }
  std::erase_if(sources_.jobs, [&](const sources::CompileJob& job) {
    return changed.contains(job.name) && !changed.at(job.name);
  });
  std::ranges::sort(sources_.jobs, {}, &sources::CompileJob::name);
}

/// A C file that is gone is compiled as its neighbours are. Clang wants its input to exist, so it
/// gets a copy that claims the old place.
void EarlierSources::restore(const std::string& name, const std::string& contents) {
  const auto neighbour = std::ranges::find(
      sources_.jobs, fs::path(name).parent_path(),
      [](const sources::CompileJob& job) { return fs::path(job.name).parent_path(); });
  if (!name.ends_with(".c") || neighbour == sources_.jobs.end())
    return;
  sources::CompileJob job = *neighbour;
  job.name = name;
  const fs::path place = sources_.root / name;
  job.source = copies_.path() / (std::to_string(sources_.jobs.size()) + ".c");
  writeFile(job.source, fmt::format("#line 1 {:?}\n{}", place.string(), contents));
  job.flags.insert(job.flags.end(), {"-iquote", place.parent_path()});
  sources_.jobs.push_back(std::move(job));
}

} // namespace lockgap::scan
