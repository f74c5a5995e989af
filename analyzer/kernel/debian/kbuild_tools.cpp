#include "analyzer/kernel/debian/kbuild_tools.h"

#include "analyzer/base/support/files.h"
#include "analyzer/kernel/debian/elf_needs.h"

#include <fmt/core.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// Puts a script in the program's place, which starts it with the loader and the libraries of
/// `root`. That may move.
void startThroughLoader(const fs::path& program, const fs::path& loader, const fs::path& root) {
  fs::rename(program, program.string() + ".program");
  writeFile(program, fmt::format(R"(#!/bin/sh
self=$(readlink -f "$0")
root=${{self%/*}}/{}
exec "$root{}" --library-path "$root/usr/lib/{}" --argv0 "$0" "$self.program" "$@"
)",
                                 root.lexically_relative(program.parent_path()).string(),
                                 loader.string(), hostArchitecture().triplet));
  fs::permissions(program, fs::status(program.string() + ".program").permissions());
}

/// Newer kernels ignore `make C=1` unless this script approves the checker. Debian leaves it out.
void addCheckerProbe(const fs::path& script) {
  if (fs::exists(script))
    return;
  writeFile(script, "#!/bin/sh\necho 1\n");
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
}

} // namespace

void unpackKbuildTools(const Archive& archive, const std::string& package, const fs::path& root) {
  const DebianPackage tools = archive.require(package);
  archive.unpack({tools}, root);
  addCheckerProbe(root / "usr/lib" / package / "scripts/checker-valid.sh");
  if (archive.release() == hostRelease())
    return;
  std::vector<std::string> libraries = tools.dependencies;
  std::erase_if(libraries,
                [](const std::string& name) { return name.find("lib") == std::string::npos; });
  archive.unpackWithDependencies(libraries, root);
  for (const fs::path& file : filesUnder(root / "usr/lib" / package)) {
    if (const std::string loader = elfNeeds(readFile(file)).loader;
        !loader.empty() && !fs::is_symlink(file))
      startThroughLoader(file, loader, root);
  }
}

} // namespace lockgap
