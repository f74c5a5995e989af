#include "analyzer/kernel/sources/kbuild_commands.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"

namespace lockgap::sources {

namespace fs = std::filesystem;

std::vector<std::string> listingArguments(const fs::path& folder) {
  // There are no objects, so Kbuild's later steps are left out. A Makefile's own recipes may need
  // them too, so their failures are ignored. That hides no file: one that lacks a generated header
  // is listed, and then does not compile.
  return {"--ignore-errors",
          "--keep-going",
          "rule_cc_o_c=mkdir -p " + folder.string() +
              "$(abspath $(@D)) && printf '%s\\0' $(CURDIR) $(c_flags) $< >" + folder.string() +
              "$(abspath $@)",
          "rule_as_o_S=",
          "rule_ld_multi_m=",
          "cmd_ar_builtin=",
          "cmd_mod=",
          "cmd_modpost=",
          "KBUILD_MODPOST_NOFINAL=1",
          "CONFIG_OBJTOOL="};
}

void checkListing(const std::string& output, const fs::path& sources) {
  constexpr size_t errorsShown = 10;
  std::vector<std::string> errors = splitLines(output);
  // That is how make marks what it cannot go on from.
  std::erase_if(errors,
                [](const std::string& line) { return line.find(": *** ") == std::string::npos; });
  errors.resize(std::min(errors.size(), errorsShown));
  if (!errors.empty())
    throw Error("Kbuild fails in " + sources.string(),
                "Fix the error above: the scan would leave out the files that it hides.",
                excerpt(join(errors, "\n")));
}

std::vector<CompileJob> readListing(const fs::path& folder) {
  std::vector<CompileJob> jobs;
  for (const fs::path& file : filesUnder(folder)) {
    const std::vector<std::string> words = split(readFile(file), std::string_view("\0", 1));
    if (!words.empty())
      jobs.push_back(jobFrom(words.front(), {std::next(words.begin()), words.end()}));
  }
  return jobs;
}

} // namespace lockgap::sources
