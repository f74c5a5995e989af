#include "analyzer/engines/scan/input/compiler.h"

#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

std::string moduleOf(const sources::CompileJob& job) {
  constexpr std::string_view flag = "-DKBUILD_MODNAME=";
  const auto found = std::ranges::find_if(
      job.flags, [&](const std::string& word) { return word.starts_with(flag); });
  return found == job.flags.end() ? "" : replaceAll(found->substr(flag.size()), "\"", "");
}

std::string firstError(const ProcessResult& result) {
  const std::vector<std::string> lines = splitLines(result.errors);
  for (const std::string& line : lines) {
    if (line.find("error: ") != std::string::npos)
      return line.starts_with("../") ? line.substr(3) : line;
  }
  return lines.empty() ? "the compiler ended with status " + std::to_string(result.status)
                       : lines.front();
}

} // namespace

Compiled Compiler::run(const sources::CompileJob& job, const fs::path& output,
                       bool precompiles) const {
  const TemporaryDirectory scratch;
  const fs::path headers = scratch.path() / "headers";
  Command command{{resource("lockgap-cc")}, job.directory};
  command.arguments.insert(command.arguments.end(), job.flags.begin(), job.flags.end());
  command.arguments.insert(command.arguments.end(), {"-Xclang", "-header-include-file", "-Xclang",
                                                     headers, "-ferror-limit=1", job.source});
  for (const auto& [name, replacement] : sources_.replaced)
    command.arguments.insert(command.arguments.end(),
                             {"-Xclang", "-remap-file", "-Xclang",
                              (sources_.root / name).string() + ";" + replacement.string()});
  command.environment = {{"LOCKGAP_SUMMARY", output},
                         {"LOCKGAP_PRECOMPILE", precompiles ? "1" : ""},
                         {"LOCKGAP_MODULE", moduleOf(job)},
                         {"LOCKGAP_KNOWLEDGE", knowledge_},
                         {"LOCKGAP_BUILD_ROOT", sources_.root},
                         {"LOCKGAP_KERNEL_ROOT", sources_.kernelRoot},
                         {"LC_ALL", "C"}};
  const ProcessResult result = execute(command);

  Compiled compiled{result.status == 0 && fs::exists(output)};
  if (!compiled.hasSucceeded)
    compiled.error = replaceAll(firstError(result), sources_.root.native() + "/", "");
  const std::vector<std::string> lines = splitLines(fs::exists(headers) ? readFile(headers) : "");
  compiled.headers.insert(lines.begin(), lines.end());
  return compiled;
}

void Compiler::precompile(const sources::CompileJob& job, Precompiled& precompiled) const {
  std::call_once(precompiled.once, [&] {
    const fs::path source = precompiled.folder.path() / "preamble.h";
    writeFile(source, precompiled.preamble.source());
    precompiled.result =
        run({job.directory, precompiled.preamble.flags, source}, precompiled.file(), true);
  });
}

Compiled Compiler::summarise(const sources::CompileJob& job, Precompiled* precompiled,
                             const fs::path& output) const {
  if (precompiled == nullptr)
    return run(job, output, false);
  precompile(job, *precompiled);
  if (precompiled->result.hasSucceeded) {
    sources::CompileJob shortened = job;
    shortened.flags.insert(shortened.flags.end(), {"-include-pch", precompiled->file()});
    Compiled compiled = run(shortened, output, false);
    compiled.headers.insert(precompiled->result.headers.begin(), precompiled->result.headers.end());
    if (compiled.hasSucceeded)
      return compiled;
  }
  // Some headers compile only in the order that the file has them in.
  return run(job, output, false);
}

} // namespace lockgap::scan
