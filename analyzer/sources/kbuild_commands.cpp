#include "analyzer/sources/kbuild_commands.h"

#include "analyzer/support/files.h"
#include "analyzer/support/text.h"

namespace lockgap::sources {

namespace fs = std::filesystem;

std::vector<std::string> listingArguments(const fs::path& folder) {
  // Without objects the later steps can only fail, so they are cut short and errors ignored.
  return {"--ignore-errors",
          "--keep-going",
          "rule_cc_o_c=printf '%s\\0' $(c_flags) $< >" + folder.string() + "/$(subst /,+,$@)",
          "rule_as_o_S=",
          "rule_ld_multi_m=",
          "cmd_ar_builtin=",
          "cmd_mod=",
          "CONFIG_OBJTOOL="};
}

std::vector<CompileJob> readListing(const fs::path& folder, const fs::path& directory) {
  std::vector<CompileJob> jobs;
  for (const fs::path& file : filesUnder(folder))
    jobs.push_back(jobFrom(directory, split(readFile(file), std::string_view("\0", 1))));
  return jobs;
}

} // namespace lockgap::sources
