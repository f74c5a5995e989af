#include "analyzer/kernel/sources/inputs.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/json_text.h"
#include "analyzer/base/support/text.h"

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* makeItAgain =
    "Make it again, for a kernel with `make compile_commands.json`.";

std::vector<std::string> wordsOf(const Json& entry) {
  if (entry.contains("arguments"))
    return entry.at("arguments").get<std::vector<std::string>>();
  std::optional<std::vector<std::string>> words =
      shellWords(entry.at("command").get<std::string>());
  if (!words)
    throw std::invalid_argument("its command has a quote that is not closed");
  return std::move(*words);
}

CompileJob jobOf(const Json& entry, const fs::path& file) {
  std::vector<std::string> words = wordsOf(entry);
  // The compiler may have ccache before it.
  const auto firstFlag = std::ranges::find_if(
      words, [](const std::string& word) { return word.starts_with('-') || word.ends_with(".c"); });
  words.erase(words.begin(), firstFlag);
  CompileJob job = jobFrom(file.parent_path() / entry.at("directory").get<std::string>(), words);
  if (const auto source = entry.at("file").get<std::string>(); !source.ends_with(".c"))
    job.source.clear();
  else if (job.source.empty())
    job.source = source;
  return job;
}

std::optional<fs::path> kernelTreeOf(const CompileJob& job) {
  constexpr std::string_view kconfig = "include/linux/kconfig.h";
  for (const std::string& flag : job.flags) {
    if (flag.ends_with(kconfig))
      return fs::weakly_canonical(job.directory / flag.substr(0, flag.size() - kconfig.size()) /
                                  ".");
  }
  return std::nullopt;
}

/// The kernel's tree if the files are in it, or else the deepest folder that holds them all.
fs::path rootOf(const std::vector<CompileJob>& jobs) {
  const auto holds = [](const fs::path& folder, const fs::path& path) {
    return *path.lexically_relative(folder).begin() != "..";
  };
  std::optional<fs::path> common;
  for (const CompileJob& job : jobs) {
    const fs::path folder = fs::weakly_canonical((job.directory / job.source).parent_path());
    if (const auto tree = kernelTreeOf(job); tree && holds(*tree, folder))
      return *tree;
    for (common = common.value_or(folder); !holds(*common, folder);)
      common = common->parent_path();
  }
  return *common;
}

} // namespace

std::vector<CompileJob> parseDatabase(const std::string& text, const fs::path& file) {
  Json entries;
  try {
    entries = parseJson(text);
  } catch (const std::invalid_argument& error) {
    throw Error(file.string() + " is no compilation database: " + error.what(), makeItAgain);
  } catch (const Json::exception& error) {
    throw Error(file.string() + " is not valid JSON: " + error.what(), makeItAgain);
  }
  if (!entries.is_array())
    throw Error(file.string() + " is no compilation database: it is not a list", makeItAgain);
  std::vector<CompileJob> jobs;
  for (size_t index = 0; index < entries.size(); ++index) {
    try {
      if (CompileJob job = jobOf(entries[index], file); !job.source.empty())
        jobs.push_back(std::move(job));
    } catch (const std::exception& error) {
      throw Error(file.string() + ": entry " + std::to_string(index + 1) +
                      " is damaged: " + error.what(),
                  makeItAgain);
    }
  }
  return jobs;
}

void withDatabase(const fs::path& database, const Paths& typed, const UseSources& use) {
  const fs::path file =
      fs::absolute(fs::is_directory(database) ? database / "compile_commands.json" : database);
  Sources sources;
  sources.jobs = parseDatabase(readFile(file, limits::database), file);
  if (sources.jobs.empty())
    throw Error(file.string() + " lists no C file", makeItAgain);
  sources.root = rootOf(sources.jobs);
  nameJobs(sources);
  Paths paths;
  for (const fs::path& path : typed)
    paths.push_back(pathInTree(sources.root, path));
  if (!paths.empty())
    keepUnder(sources, paths);
  if (sources.jobs.empty())
    throw Error(file.string() + " lists only files that Kbuild generates", makeItAgain);
  requireModelledKernel(sources.jobs.front());
  use(sources);
}

void withCheckerArguments(const std::vector<std::string>& words, const UseSources& use) {
  Sources sources;
  sources.jobs = {jobFrom(fs::current_path(), words)};
  if (sources.jobs.front().source.empty())
    throw Error("there is no C file among the compiler's flags",
                "Let Kbuild call this: make C=1 CHECK=\"lockgap scan\".");
  requireModelledKernel(sources.jobs.front());
  sources.root = rootOf(sources.jobs);
  nameJobs(sources);
  use(sources);
}

} // namespace lockgap::sources
