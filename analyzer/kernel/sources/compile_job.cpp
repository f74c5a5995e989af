#include "analyzer/kernel/sources/compile_job.h"

#include "analyzer/base/support/error.h"
#include "analyzer/kernel/kernel.h"

#include <algorithm>
#include <set>

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;

bool isOneOf(const std::string& word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

/// What writes a file, and what only sparse understands.
bool isLeftOut(const std::string& word) {
  return isOneOf(word, {"-c", "-S", "-E", "-MD", "-MMD", "-MP", "-pipe", "-D__STDC__", "-Dlinux",
                        "-Dunix", "-mlittle-endian", "-Wbitwise", "-gsplit-dwarf", "-fstack-usage",
                        "-ftest-coverage", "--coverage", "-fprofile-arcs"}) ||
         word.starts_with("-Wp,-M") || word.starts_with("--arch=") ||
         word.starts_with("-save-temps") || word.starts_with("-ftime-trace") ||
         word.starts_with("-fpass-plugin=");
}

/// gcc has a program for each architecture, where clang has a flag. The headers show which it is.
void addTarget(std::vector<std::string>& flags) {
  for (const Architecture& architecture : architectures()) {
    if (!architecture.isHosts() && std::ranges::any_of(flags, [&](const std::string& flag) {
          return flag.starts_with("-I") && flag.ends_with(architecture.folder + "/include");
        }))
      flags.push_back("--target=" + architecture.triplet);
  }
}

std::optional<Kernel> kernelOf(const CompileJob& job) {
  for (const std::string& flag : job.flags) {
    if (!flag.starts_with("-I"))
      continue;
    const fs::path generated = job.directory / flag.substr(2) / "generated";
    if (std::error_code absent; fs::exists(generated / "autoconf.h", absent))
      return kernelDescribedIn(generated);
  }
  return std::nullopt;
}

} // namespace

bool CompileJob::isUnder(const fs::path& path) const {
  return path == "." || name == path.native() || name.starts_with(path.native() + "/");
}

CompileJob jobFrom(const fs::path& directory, const std::vector<std::string>& words) {
  CompileJob job{directory};
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool hasNext = std::next(word) != words.end();
    if (isOneOf(*word, {"-o", "-MF", "-MT", "-MQ", "-MJ"}) && hasNext) {
      ++word;
    } else if (*word == "-include" && hasNext) {
      job.flags.push_back(*word);
      job.flags.push_back(*++word);
    } else if (!word->starts_with('-') && word->ends_with(".c")) {
      job.source = *word;
    } else if (!isLeftOut(*word)) {
      job.flags.push_back(*word);
    }
  }
  addTarget(job.flags);
  return job;
}

void requireModelledKernel(const CompileJob& job) {
  if (const std::optional<Kernel> kernel = kernelOf(job))
    requireModelled(*kernel);
}

std::string releaseOf(const CompileJob& job) {
  return kernelOf(job).value_or(Kernel()).release;
}

std::string nameOfSource(const fs::path& path, const fs::path& root) {
  // Only the folder is resolved, as in the pass: a source file may be a link to somewhere else.
  const fs::path file = fs::weakly_canonical(path.parent_path()) / path.filename();
  const std::string relative = file.lexically_relative(root);
  return relative.starts_with("..") ? file.string() : relative;
}

void nameJobs(Sources& sources) {
  std::erase_if(sources.jobs, [](const CompileJob& job) {
    return job.source.empty() || job.source.ends_with(".mod.c");
  });
  for (CompileJob& job : sources.jobs)
    job.name = nameOfSource(job.directory / job.source, sources.root);
  std::ranges::stable_sort(sources.jobs, {}, &CompileJob::name);
  const auto repeated = std::ranges::unique(sources.jobs, {}, &CompileJob::name);
  sources.jobs.erase(repeated.begin(), repeated.end());
}

void keepUnder(Sources& sources, const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    if (std::ranges::none_of(sources.jobs,
                             [&](const CompileJob& job) { return job.isUnder(path); }))
      throw Error("no C file is compiled under " + (sources.root / path).string(),
                  "Name a folder with a driver's sources, or one of its .c files.");
  }
  std::erase_if(sources.jobs, [&](const CompileJob& job) {
    return std::ranges::none_of(paths, [&](const fs::path& path) { return job.isUnder(path); });
  });
}

fs::path pathInTree(const fs::path& root, const fs::path& typed) {
  const fs::path path = fs::exists(root / typed) ? root / typed : fs::absolute(typed);
  if (typed.empty() || !fs::exists(path))
    throw Error("there is no '" + typed.string() + "' in " + root.string(),
                "Give a path relative to that tree, such as drivers/net/ethernet/intel.");
  const fs::path real = fs::is_directory(path)
                            ? fs::canonical(path)
                            : fs::canonical(path.parent_path()) / path.filename();
  fs::path relative = real.lexically_relative(root);
  if (*relative.begin() == "..")
    throw Error(typed.string() + " is outside " + root.string(),
                "Give a path in that tree. For an out-of-tree module use --kernel K DIR.");
  return relative;
}

} // namespace lockgap::sources
