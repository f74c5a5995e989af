#include "analyzer/base/support/resources.h"

#include "analyzer/base/support/error.h"

namespace lockgap {

namespace fs = std::filesystem;

fs::path resourceDirectory() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "lockgap";
}

fs::path resource(const fs::path& name) {
  fs::path path = resourceDirectory() / name;
  if (!fs::exists(path)) {
    throw Error("this installation of lockgap lacks " + path.string(),
                "Run `make` again, and keep bin/ and lib/ side by side.");
  }
  return path;
}

} // namespace lockgap
