#include "analyzer/vm/exercisers.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/kernel/debian/archive.h"
#include "analyzer/kernel/kbuild/toolchain.h"

#include <algorithm>
#include <cstring>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// Its name has the version of the release's compiler.
std::string newestCxxLibrary(const Archive& archive) {
  std::string newest = "libstdc++-0-dev";
  for (const std::string& name : archive.namesBeginning("libstdc++-")) {
    if (name.ends_with("-dev") && std::ranges::count(name, '-') == 2 && name != "libstdc++-dev" &&
        strverscmp(name.c_str(), newest.c_str()) > 0)
      newest = name;
  }
  return newest;
}

/// One translation unit of these files, which is quickest.
std::string unitOf(const std::vector<fs::path>& files) {
  std::string unit;
  for (const fs::path& file : files)
    unit += "#include \"" + (file.parent_path().filename() / file.filename()).string() + "\"\n";
  return unit;
}

void compileAll(const Architecture& architecture, const std::string& release,
                const fs::path& output) {
  const fs::path sources = resource("exercisers");
  const TemporaryDirectory scratch;
  const fs::path root = scratch.path() / "root";
  const Archive archive(release, architecture);
  progress("compiling the guest's exercisers for " + architecture.name + " (first use only)");
  archive.unpackWithDependencies(
      {newestCxxLibrary(archive), "libdrm-dev", "libibverbs-dev", "libmnl-dev"}, root);

  const auto compile = [&](const std::vector<fs::path>& files, std::vector<std::string> words) {
    writeFile(scratch.path() / "unit.cpp", unitOf(files));
    words.insert(words.begin(),
                 {clangProgram(), "--driver-mode=g++", "-std=c++20", "-O1",
                  "--target=" + architecture.triplet, "--sysroot=" + root.string(),
                  "-I" + sources.string(), "-isystem", root / "usr/include/libdrm", "unit.cpp"});
    executeOrFail({words, scratch.path()}, "the exercisers do not compile for " + architecture.name,
                  "They need the package lld-" + llvmVersion() + ".");
  };
  // A program may use the parts of another, and the linker drops what it does not.
  std::vector<std::string> linking{"-fuse-ld=lld", "-static-libstdc++", "-static-libgcc",
                                   "-Wl,--gc-sections,--as-needed,--start-lib"};
  for (const fs::path& folder : matchingPaths(sources, "*")) {
    std::vector<fs::path> parts = matchingPaths(folder, "*.cpp");
    std::erase(parts, folder / "main.cpp");
    if (parts.empty())
      continue;
    linking.push_back(folder.filename().string() + ".o");
    compile(parts, {"-c", "-ffunction-sections", "-o", linking.back()});
  }
  linking.insert(linking.end(), {"-Wl,--end-lib", "-ldrm", "-libverbs", "-lmnl", "-o", ""});
  for (const fs::path& program : matchingPaths(sources, "*/main.cpp")) {
    linking.back() = output / ("exercise-" + program.parent_path().filename().string());
    compile({program}, linking);
  }
}

} // namespace

fs::path crossCompileExercisers(const Architecture& architecture, const std::string& release) {
  const std::string key =
      Fingerprint().add(release).add(architecture.name).addContents(resource("exercisers")).hex();
  return cacheEntry(fs::path("guests") / key,
                    [&](const fs::path& output) { compileAll(architecture, release, output); });
}

} // namespace lockgap
