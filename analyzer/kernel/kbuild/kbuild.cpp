#include "analyzer/kernel/kbuild/kbuild.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <array>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t buildsKept = 300;
constexpr size_t diagnosticLinesShown = 40;
constexpr std::array compilerParts = {"lockgap-cc", "llvm-version", "include"};
constexpr std::array passParts = {"lockgap-pass.so", "knowledge"};

std::string fingerprint(const Kernel& kernel, const KbuildJob& job) {
  Fingerprint print;
  print.add(kernel.release).add(kernel.buildTree.native());
  print.addContents(kernel.buildTree / ".config").addContents(kernel.buildTree / "Module.symvers");
  print.addIdentity(clangProgram());
  print.addIdentity(kernel.image);
  for (const char* part : compilerParts) {
    print.addContents(resourceDirectory() / part);
  }
  if (job.forFuzzing) {
    print.add("for fuzzing");
  }
  if (job.instrumented || job.forFuzzing) {
    for (const char* part : passParts) {
      print.addContents(resourceDirectory() / part);
    }
    addUsersKnowledge(print, job.knowledge);
  }
  if (job.sources.hasOwnBuild) {
    print.addContents(resource("own-build"));
  }
  print.add(job.instrumented ? "instrumented" : "plain").add(job.moduleDirectory.native());
  print.add(job.sources.root.native()).add(join(job.sources.makeVariables, " "));
  for (const auto& [name, text] : job.sources.files) {
    print.add(name.native()).add(text);
  }
  for (const fs::path& earlier : job.linksTo) {
    print.addContents(earlier / "Module.symvers");
  }
  return print.hex();
}

void linkEntries(const fs::path& original, const fs::path& copy) {
  fs::create_directories(copy);
  for (const auto& entry : fs::directory_iterator(original)) {
    fs::create_symlink(entry.path(), copy / entry.path().filename());
  }
}

/// Kbuild takes no spaces in paths, and resolves a link to its own folder. It does accept a real
/// folder full of links.
fs::path plainBuildTree(const Kernel& kernel, const fs::path& scratch) {
  if (isPlainPath(kernel.buildTree) && isPlainPath(kernel.sourceTree)) {
    return kernel.buildTree;
  }
  fs::path tree = scratch / "kernel";
  linkEntries(kernel.buildTree, tree);
  if (kernel.sourceTree != kernel.buildTree) {
    linkEntries(kernel.sourceTree, scratch / "linux");
    fs::remove(tree / "Makefile");
    writeFile(tree / "Makefile", "include " + (scratch / "linux/Makefile").string() + "\n");
  }
  return tree;
}

fs::path plainCompiler(const fs::path& scratch) {
  if (fs::path compiler = resource("lockgap-cc"); isPlainPath(compiler)) {
    return compiler;
  }
  std::vector<const char*> parts(compilerParts.begin(), compilerParts.end());
  parts.insert(parts.end(), passParts.begin(), passParts.end());
  for (const char* part : parts) {
    for (const fs::path& file : filesUnder(resourceDirectory() / part)) {
      copyFile(file, scratch / "compiler" / file.lexically_relative(resourceDirectory()));
    }
  }
  return scratch / "compiler/lockgap-cc";
}

fs::path stageSources(const SourceSet& sources, const fs::path& scratch) {
  // Deep enough that names beginning with "../" stay inside the scratch folder.
  ptrdiff_t depth = 0;
  for (const auto& [name, text] : sources.files) {
    depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
  }
  fs::path stage = scratch / "stage";
  for (; depth > 0; --depth) {
    stage /= "stage";
  }
  for (const auto& [name, text] : sources.files) {
    const fs::path copy = (stage / name).lexically_normal();
    writeFile(copy, text);
    if (text.starts_with("#!")) {
      fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
    }
  }
  return stage;
}

Command makeCommand(const Kernel& kernel, const KbuildJob& job, const fs::path& scratch,
                    const fs::path& stage) {
  std::string symbols;
  for (const fs::path& earlier : job.linksTo) {
    symbols += readFile(earlier / "Module.symvers");
  }
  writeFile(scratch / "extra.symvers", symbols);

  Command make = makeFor(plainBuildTree(kernel, scratch), kernel.architecture());
  make.arguments.insert(make.arguments.end(),
                        {"M=" + stage.string(), "PWD=" + stage.string(),
                         "CC=" + plainCompiler(scratch).string(),
                         "KBUILD_EXTRA_SYMBOLS=" + (scratch / "extra.symvers").string(),
                         "CONFIG_DEBUG_INFO_BTF_MODULES=", "modules"});
  if (kernel.has("CONFIG_LD_IS_LLD")) {
    make.arguments.push_back(llvmTools());
  }
  std::ranges::copy(job.sources.makeVariables, std::back_inserter(make.arguments));
  make.environment.insert(
      {{"LOCKGAP_PLAIN", job.instrumented ? std::nullopt : std::optional<std::string>("1")},
       {"LOCKGAP_FUZZ", job.forFuzzing ? std::optional<std::string>("1") : std::nullopt},
       {"LOCKGAP_BUILD_ROOT", stage},
       {"LOCKGAP_SOURCE_ROOT", job.sources.root},
       {"LOCKGAP_MODULE_DIR", job.moduleDirectory},
       {"LOCKGAP_KNOWLEDGE", job.knowledge},
       {"TMPDIR", scratch}});
  return make;
}

/// The build's output with the user's paths, and without what every build prints.
std::vector<std::string> diagnostics(const std::string& output, const fs::path& stage,
                                     const fs::path& root) {
  std::vector<std::string> lines = splitLines(replaceAll(output, stage.native(), root.native()));
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with("warning: the compiler differs") ||
           line.starts_with("warning: pahole version differs") ||
           line.starts_with("  The kernel was built ") || line.starts_with("  You are using:") ||
           (line.starts_with("make") && line.find("] Error ") != std::string::npos) ||
           line.ends_with("Waiting for unfinished jobs....");
  });
  return lines;
}

/// The first error matters most: the rest often follow from it.
std::string firstErrors(std::vector<std::string> lines) {
  const auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error:") != std::string::npos || line.starts_with("ERROR:");
  });
  constexpr ptrdiff_t linesBefore = 3;
  if (first != lines.end() && first - lines.begin() > linesBefore) {
    lines.erase(lines.begin(), first - linesBefore);
  }
  lines.resize(std::min(lines.size(), diagnosticLinesShown));
  return excerpt(join(lines, "\n"), diagnosticLinesShown);
}

std::vector<fs::path> filesNamed(const fs::path& stage, const std::string& ending) {
  std::vector<fs::path> files = filesUnder(stage);
  std::erase_if(files, [&](const fs::path& file) { return !file.native().ends_with(ending); });
  return files;
}

void collectModules(const KbuildJob& job, const fs::path& stage, const fs::path& result) {
  std::vector<fs::path> modules;
  std::string symbols;
  if (job.sources.hasOwnBuild) {
    // It may have called Kbuild several times, in any folder.
    modules = filesNamed(stage, ".ko");
    for (const fs::path& file : filesNamed(stage, "/Module.symvers")) {
      symbols += readFile(file);
    }
  } else if (fs::exists(stage / "modules.order")) {
    for (const std::string& line : splitLines(readFile(stage / "modules.order"))) {
      modules.push_back((stage / line).replace_extension(".ko"));
    }
    symbols = modules.empty() ? "" : readFile(stage / "Module.symvers");
  }
  std::vector<std::string> names;
  for (const fs::path& module : modules) {
    if (std::ranges::find(names, module.filename().native()) == names.end()) {
      copyFile(module, result / module.filename());
      names.push_back(module.filename());
    }
  }
  if (names.empty()) {
    throw Error(job.sources.root.string() + " builds no kernel module",
                "Its Kbuild file or Makefile needs a line such as `obj-m += driver.o`.");
  }
  writeFile(result / "modules.order", join(names, "\n"));
  writeFile(result / "Module.symvers", symbols);
}

} // namespace

void addUsersKnowledge(Fingerprint& print, const fs::path& folder) {
  if (folder.empty()) {
    return;
  }
  for (const fs::path& file : matchingPaths(folder, "*.toml")) {
    print.add(file.filename().native()).addContents(file);
  }
}

KbuildRun runKbuildIn(const fs::path& scratch, const Kernel& kernel, const KbuildJob& job,
                      const std::vector<std::string>& arguments) {
  const fs::path stage = stageSources(job.sources, scratch);
  Command make = makeCommand(kernel, job, scratch, stage);
  make.arguments.insert(make.arguments.end(), arguments.begin(), arguments.end());
  if (job.sources.hasOwnBuild) {
    make.arguments.insert(make.arguments.begin(), {resource("own-build"), stage, kernel.release,
                                                   kernel.architecture().triplet});
  }
  ProcessResult result = execute(make);
  return {stage, result.status, std::move(result.output)};
}

fs::path runKbuild(const Kernel& kernel, const KbuildJob& job) {
  const fs::path name = fs::path("builds") / fingerprint(kernel, job);
  return cacheEntry(name, [&](const fs::path& result) {
    progress("building " + job.title + " for Linux " + kernel.release);
    pruneOldest(result.parent_path(), buildsKept);
    const TemporaryDirectory scratch;
    KbuildJob placed = job;
    if (placed.moduleDirectory.empty()) {
      placed.moduleDirectory = cacheDirectory() / name;
    }
    const KbuildRun make = runKbuildIn(scratch.path(), kernel, placed, {});
    const std::vector<std::string> lines = diagnostics(make.output, make.stage, job.sources.root);
    if (make.status != 0) {
      throw Error(
          job.title + " does not compile for Linux " + kernel.release,
          job.sources.root == kernel.driverTree && !kernel.packageVersion.empty()
              ? "Fix the error above. If the driver needs more of its tree than Debian's "
                "kernel has, add --small-kernel to build a kernel from that tree."
              : "Fix the error above, or choose with --kernel the version it was written for.",
          firstErrors(lines));
    }
    collectModules(job, make.stage, result);
    writeFile(result / "warnings.txt", join(lines, "\n"));
    if (!lines.empty()) {
      progress("the build printed", excerpt(join(lines, "\n")));
    }
  });
}

std::vector<fs::path> builtModules(const fs::path& result) {
  std::vector<fs::path> modules;
  for (const std::string& name : splitLines(readFile(result / "modules.order"))) {
    modules.push_back(result / name);
  }
  return modules;
}

} // namespace lockgap
