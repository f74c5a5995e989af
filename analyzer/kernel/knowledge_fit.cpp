#include "analyzer/kernel/knowledge_fit.h"

#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/sources/inputs.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using knowledge::Mention;

/// The probe declares a variable of this name and a number for each header that exists.
constexpr std::string_view headerMark = "lockgap_has_header_";

std::string probeFor(const std::vector<std::string>& headers) {
  std::string text = "#include <linux/module.h>\n";
  for (size_t index = 0; index < headers.size(); ++index)
    text += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\nint {1}{2};\n#endif\n",
                        headers[index], headerMark, index);
  return text;
}

std::string listDeclarations(const sources::CompileJob& job) {
  Command command{{resource("lockgap-cc"), "-I" + resource("include").string(),
                   "-I" + resource("include/scan").string()},
                  job.directory};
  std::ranges::copy(job.flags, std::back_inserter(command.arguments));
  command.arguments.insert(command.arguments.end(),
                           {"-fsyntax-only", "-Xclang", "-ast-list", job.source});
  command.environment = {{"LOCKGAP_PLAIN", "1"}};
  return executeOrFail(command, "the headers that the rules name do not compile together",
                       "In `headers`, list before each header those that it needs.");
}

knowledge::Declarations declarationsOf(const KernelChoice& choice,
                                       const std::vector<Mention>& mentions) {
  std::vector<std::string> headers;
  for (const Mention& mention : mentions) {
    if (mention.kind == Mention::Kind::Header)
      headers.push_back(mention.name);
  }
  const TemporaryDirectory probe;
  writeFile(probe.path() / "Kbuild", "obj-m := probe.o\n");
  writeFile(probe.path() / "probe.c", probeFor(headers));

  knowledge::Declarations declarations;
  sources::withModuleDirectory(choice, probe.path(), [&](const sources::Sources& found) {
    knowledge::addListedDeclarations(listDeclarations(found.jobs.front()), declarations);
  });
  for (size_t index = 0; index < headers.size(); ++index) {
    if (declarations.names.contains(fmt::format("{}{}", headerMark, index)))
      declarations.headers.insert(headers[index]);
  }
  return declarations;
}

/// `reason` is `path: function`.
bool isInSource(const fs::path& source, const std::string& reason) {
  const size_t colon = reason.find(": ");
  const std::string function = reason.substr(colon + 2);
  return std::ranges::any_of(
      matchingPaths(source, reason.substr(0, colon)), [&](const fs::path& file) {
        const std::string text = replaceAll(readSourceIfAny(file), " (", "(");
        return std::ranges::any_of(std::string_view(" \t\n*"), [&](char before) {
          return text.find(before + function + "(") != std::string::npos;
        });
      });
}

} // namespace

KnowledgeFit fitKnowledge(const KernelChoice& choice, const fs::path& users) {
  const Kernel kernel = findKernel(choice);
  const knowledge::Knowledge known =
      knowledge::readKnowledge(resource("knowledge"), users, seriesOf(kernel.release));
  const knowledge::Declarations declarations = declarationsOf(choice, known.mentions);
  const fs::path source = kernelSource(kernel);

  KnowledgeFit fit{kernel.release, known.table.calls.size() + known.table.callbacks.size()};
  std::set<std::pair<std::string, std::string>> seen;
  for (const Mention& mention : known.mentions) {
    if (!mention.isExpectedWith(kernel.config) ||
        !seen.emplace(mention.origin, mention.name).second)
      continue;
    ++fit.names;
    if (mention.kind == Mention::Kind::Reason ? !isInSource(source, mention.name)
                                              : !declarations.has(mention))
      fit.misfits.push_back(mention);
  }
  return fit;
}

} // namespace lockgap
