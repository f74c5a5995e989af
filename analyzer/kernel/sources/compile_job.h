#pragma once

#include "analyzer/base/support/kernel_version.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lockgap::sources {

/// How one C file is compiled.
struct CompileJob {
  std::filesystem::path directory;
  /// Without the compiler, the file, and whatever would write a file.
  std::vector<std::string> flags;
  /// As the compiler is given it.
  std::string source;
  /// As reports name it: relative to the root.
  std::string name;
  /// Its Makefile builds it only with other options, so it is no fault if it does not compile.
  bool isConfiguredOut = false;

  /// `path` is a file or a folder, relative to the root.
  [[nodiscard]] bool isUnder(const std::filesystem::path& path) const;
};

/// What to scan.
struct Sources {
  std::vector<CompileJob> jobs;
  /// What the names of files are relative to.
  std::filesystem::path root;
  /// The tree whose headers are the kernel's, if the flags do not show it.
  std::filesystem::path kernelRoot;
  /// Files, by their names, that are to be read from somewhere else.
  std::map<std::string, std::filesystem::path> replaced;
};

/// From a command line without its compiler. The source is empty if it compiles no C file.
CompileJob jobFrom(const std::filesystem::path& directory, const std::vector<std::string>& words);

/// Fails if the job is for a kernel whose locks lockgap does not know.
void requireModelledKernel(const CompileJob& job);

/// Of its kernel. Empty if its flags lead to none.
std::string releaseOf(const CompileJob& job);

/// Relative to `root`, if it lies there.
std::string nameOfSource(const std::filesystem::path& path, const std::filesystem::path& root);

/// Names the jobs, and keeps one for each file, sorted.
void nameJobs(Sources& sources);

/// Keeps the jobs under these paths, which are relative to the root. Each must have some.
void keepUnder(Sources& sources, const std::vector<std::filesystem::path>& paths);

/// A path that the user typed, relative to the root or else to the current folder, as the former.
std::filesystem::path pathInTree(const std::filesystem::path& root,
                                 const std::filesystem::path& typed);

} // namespace lockgap::sources
