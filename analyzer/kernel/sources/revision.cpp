#include "analyzer/kernel/sources/revision.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/text.h"

#include <regex>
#include <set>

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view nul("\0", 1);

} // namespace

Revision::Revision(fs::path folder, const std::string& name) : folder_(std::move(folder)) {
  const ProcessResult found = execute(
      {{requireProgram("git"), "rev-parse", "--verify", "--end-of-options", name + "^{tree}"},
       folder_});
  if (found.status != 0)
    throw Error("git finds no revision '" + name + "' for " + folder_.string(),
                "Give --since a commit, branch or tag of the checkout that the sources are in. A "
                "shallow clone may have to fetch it first.",
                excerpt(found.errors));
  tree_ = splitLines(found.output).at(0);
}

/// Only plumbing, since `git diff` and `git status` would refresh the index.
std::string Revision::git(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "--literal-pathspecs"});
  return executeOrFail({std::move(arguments), folder_}, "git cannot read " + folder_.string(),
                       "Mend the checkout, or leave out --since.");
}

std::map<std::string, std::optional<std::string>>
Revision::changedFiles(const std::vector<std::string>& inUse,
                       const std::function<bool(const fs::path&)>& matters) const {
  const std::vector<std::string> listed =
      split(git({"ls-tree", "-r", "-z", "--name-only", tree_}), nul);
  const std::set<std::string> existed(listed.begin(), listed.end());
  std::map<std::string, std::optional<std::string>> changed;
  for (const std::string& file : inUse) {
    if (!existed.contains(file))
      changed[file] = std::nullopt;
  }
  for (const std::string& file :
       split(git({"diff-index", "-z", "--name-only", "--no-renames", "--relative", tree_}), nul)) {
    if (!matters(file) || !existed.contains(file))
      continue;
    // Git also lists a file that was only touched.
    if (std::string old = git({"cat-file", "blob", tree_ + ":./" + file});
        old != readSourceIfAny(folder_ / file))
      changed[file] = std::move(old);
  }
  return changed;
}

std::vector<unsigned> Revision::changedLines(const std::string& file) const {
  static const std::regex hunk(R"(@@ -\S+ \+(\d+)(?:,(\d+))? @@)");
  std::vector<unsigned> lines;
  for (const std::string& line : splitLines(git({"diff-index", "-p", "-U0", tree_, "--", file}))) {
    std::smatch range;
    if (!std::regex_search(line, range, hunk, std::regex_constants::match_continuous))
      continue;
    const unsigned first = std::stoul(range[1]);
    const unsigned count = range[2].matched ? std::stoul(range[2]) : 1;
    for (unsigned number = first; number < first + count; ++number)
      lines.push_back(number);
  }
  return lines;
}

} // namespace lockgap::sources
