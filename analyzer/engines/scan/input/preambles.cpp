#include "analyzer/engines/scan/input/preambles.h"

#include "analyzer/base/support/files.h"
#include "analyzer/engines/scan/input/directives.h"

#include <algorithm>
#include <set>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;
using sources::CompileJob;
using Kind = Directive::Kind;

/// Precompiling costs as much as it saves two files.
constexpr size_t fewestUsers = 3;
/// A folder with so many gets its own, which can then hold all that they have in common.
constexpr size_t fewestUsersInFolder = 8;

/// A job's flags, taken apart.
struct Flags {
  /// Without those that name the file, its module and its own folders.
  std::vector<std::string> common;
  fs::path kernelHeaders;
  std::vector<fs::path> ownFolders;
};

Flags flagsOf(const CompileJob& job) {
  constexpr std::string_view kconfig = "linux/kconfig.h";
  Flags flags;
  for (size_t at = 0; at < job.flags.size(); ++at) {
    const std::string& flag = job.flags[at];
    if (flag.ends_with(kconfig))
      flags.kernelHeaders = job.directory / flag.substr(0, flag.size() - kconfig.size());
    // Kbuild names the kernel's folders before that header, and a module's own after it.
    if (flag.starts_with("-I") && !flags.kernelHeaders.empty())
      flags.ownFolders.push_back(job.directory / (flag == "-I" && at + 1 < job.flags.size()
                                                      ? job.flags[++at]
                                                      : flag.substr(2)));
    else if (!flag.starts_with("-DKBUILD_") && !flag.starts_with("-D__KBUILD_"))
      flags.common.push_back(flag);
  }
  return flags;
}

class Includes {
public:
  /// The kernel's headers that the file surely includes before it could change what they mean.
  std::vector<std::string> leading(const fs::path& file, const Flags& flags) {
    std::vector<std::string> headers;
    std::set<fs::path> seen;
    collect(file, flags, seen, headers);
    return headers;
  }

  /// How many headers it may include, directly or not.
  size_t weightOf(const std::string& header, const fs::path& folder) {
    const auto [known, isNew] = weights_.try_emplace(folder / header);
    if (!isNew)
      return known->second;
    std::set<std::string_view> seen{header};
    for (std::vector<std::string_view> pending{header}; !pending.empty();) {
      const fs::path file = folder / pending.back();
      pending.pop_back();
      for (const Directive& directive : of(file)) {
        if (directive.kind == Kind::AngleInclude && seen.insert(directive.name).second)
          pending.emplace_back(directive.name);
      }
    }
    return known->second = seen.size();
  }

private:
  const std::vector<Directive>& of(const fs::path& file) {
    const auto [known, isNew] = directives_.try_emplace(file);
    if (isNew)
      known->second = directivesOf(readSourceIfAny(file));
    return known->second;
  }

  /// False once a macro may have been defined.
  bool collect(const fs::path& file, const Flags& flags, std::set<fs::path>& seen,
               std::vector<std::string>& headers) {
    if (!seen.insert(file.lexically_normal()).second)
      return true;
    return std::ranges::all_of(of(file), [&](const Directive& directive) {
      // These two only word the messages.
      if (directive.kind == Kind::Macro)
        return directive.name == "pr_fmt" || directive.name == "dev_fmt";
      std::vector<fs::path> folders = flags.ownFolders;
      if (directive.kind == Kind::QuoteInclude) {
        folders.insert(folders.begin(), file.parent_path());
      } else if (!of(flags.kernelHeaders / directive.name).empty()) {
        if (!directive.isConditional && std::ranges::count(headers, directive.name) == 0)
          headers.push_back(directive.name);
        return true;
      }
      const auto folder = std::ranges::find_if(
          folders, [&](const fs::path& each) { return fs::exists(each / directive.name); });
      // What is in none of these folders is the architecture's, or generated.
      if (folder == folders.end())
        return directive.kind == Kind::AngleInclude;
      return !directive.isConditional && collect(*folder / directive.name, flags, seen, headers);
    });
  }

  std::map<std::string, std::vector<Directive>> directives_;
  std::map<std::string, size_t> weights_;
};

/// A file, and what it starts with.
struct User {
  size_t job = 0;
  fs::path folder;
  std::vector<std::string> headers;
};

void addPreamble(const std::vector<std::string>& flags, const std::vector<const User*>& users,
                 std::vector<Preamble>& preambles) {
  if (users.size() < fewestUsers)
    return;
  Preamble& preamble = preambles.emplace_back(Preamble{flags, users.front()->headers});
  for (const User* user : users) {
    std::erase_if(preamble.headers, [&](const std::string& header) {
      return std::ranges::count(user->headers, header) == 0;
    });
    preamble.users.push_back(user->job);
  }
}

/// For files with the same flags. Each goes by its largest header that enough others have too.
void addPreambles(const Flags& flags, const std::vector<User>& users, Includes& includes,
                  std::vector<Preamble>& preambles) {
  std::map<std::string, size_t> counts;
  for (const User& user : users) {
    for (const std::string& header : user.headers)
      ++counts[header];
  }
  std::map<std::string, std::map<fs::path, std::vector<const User*>>> byLargest;
  for (const User& user : users) {
    const auto largest = std::ranges::max_element(user.headers, {}, [&](const std::string& header) {
      return counts[header] < fewestUsers ? 0 : includes.weightOf(header, flags.kernelHeaders);
    });
    if (largest != user.headers.end())
      byLargest[*largest][user.folder].push_back(&user);
  }
  for (const auto& [largest, folders] : byLargest) {
    std::vector<const User*> scattered;
    for (const auto& [folder, there] : folders) {
      if (there.size() >= fewestUsersInFolder)
        addPreamble(flags.common, there, preambles);
      else
        scattered.insert(scattered.end(), there.begin(), there.end());
    }
    addPreamble(flags.common, scattered, preambles);
  }
}

} // namespace

std::string Preamble::source() const {
  std::string text = "#define KBUILD_MODNAME \"\"\n";
  for (const std::string& header : headers)
    text += "#include <" + header + ">\n";
  return text + "#undef KBUILD_MODNAME\n";
}

std::vector<Preamble> findPreambles(const std::vector<const CompileJob*>& jobs) {
  if (jobs.size() < fewestUsers)
    return {};
  Includes includes;
  std::map<std::pair<fs::path, std::vector<std::string>>, std::pair<Flags, std::vector<User>>>
      alike;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Flags flags = flagsOf(*jobs[index]);
    if (flags.kernelHeaders.empty())
      continue;
    const fs::path file = jobs[index]->directory / jobs[index]->source;
    auto& group = alike[{jobs[index]->directory, flags.common}];
    group.first = flags;
    group.second.push_back({index, file.parent_path(), includes.leading(file, flags)});
  }
  std::vector<Preamble> preambles;
  for (const auto& [key, group] : alike)
    addPreambles(group.first, group.second, includes, preambles);
  return preambles;
}

} // namespace lockgap::scan
