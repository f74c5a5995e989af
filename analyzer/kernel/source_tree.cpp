#include "analyzer/kernel/source_tree.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/text.h"

namespace lockgap {

namespace fs = std::filesystem;

fs::path checkedSourceTree(const fs::path& tree) {
  if (!fs::is_directory(tree))
    throw Error("there is no folder " + tree.string(),
                "Give --source a kernel tree. `lockgap fetch` gets Debian's and says where it is.");
  for (const char* part : {"Makefile", "Kconfig", "include/linux/kconfig.h", "kernel/fork.c"}) {
    if (!fs::exists(tree / part))
      throw Error(tree.string() + " is no Linux source tree: it has no " + part,
                  "Give --source the top of a kernel tree. For an out-of-tree module use "
                  "--kernel K DIR.");
  }
  requireModelledRelease(releaseOfTree(tree));
  return fs::canonical(tree);
}

std::string releaseOfTree(const fs::path& tree) {
  std::vector<std::string> numbers;
  for (const std::string& line : splitLines(readFile(tree / "Makefile", limits::source))) {
    const std::vector<std::string> words = split(line, " \t=");
    if (words.size() == 2 &&
        (words[0] == "VERSION" || words[0] == "PATCHLEVEL" || words[0] == "SUBLEVEL"))
      numbers.push_back(words[1]);
  }
  return join(numbers, ".");
}

std::map<std::string, std::string> configOfTree(const fs::path& tree) {
  if (tree.empty() || !fs::is_regular_file(tree / ".config"))
    return {};
  return readConfig(tree / ".config");
}

const Architecture& architectureOfTree(const fs::path& tree) {
  const std::map<std::string, std::string> config = configOfTree(tree);
  for (const Architecture& architecture : architectures()) {
    if (config.contains(architecture.option))
      return architecture;
  }
  return hostArchitecture();
}

std::vector<fs::path> editedSources(const fs::path& tree) {
  if (!fs::exists(tree / ".git") || !findProgram("git"))
    return {};
  // Without the first option git would refresh its index.
  const ProcessResult status =
      execute({{"git", "--no-optional-locks", "status", "--porcelain", "-z", "--untracked-files=no",
                "--no-renames", "--", "*.[ch]"},
               tree});
  constexpr size_t statusWidth = 3;
  std::vector<fs::path> files;
  for (const std::string& line : split(status.output, std::string_view("\0", 1)))
    files.emplace_back(line.substr(statusWidth));
  return files;
}

} // namespace lockgap
