#include "pass/common/source_files.h"

#include "analyzer/base/support/architecture.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>
#include <optional>

namespace lockgap::pass {
namespace fs = std::filesystem;
namespace {

fs::path fromEnvironment(const char* variable, const fs::path& fallback) {
  const char* value = std::getenv(variable);
  std::error_code ignored;
  return value != nullptr && *value != '\0' ? fs::weakly_canonical(value, ignored) : fallback;
}

std::optional<std::string> below(const fs::path& root, const fs::path& path) {
  std::string relative = path.lexically_relative(root).string();
  if (root.empty() || relative.empty() || relative.starts_with(".."))
    return std::nullopt;
  return relative;
}

/// The real folders of the kernel's headers, each with its name in a tree. Any of them may be a
/// link. Ubuntu links what is inside them instead, to a tree that all flavours share.
std::map<fs::path, std::string> headerFolders(std::vector<fs::path> roots) {
  std::error_code ignored;
  std::erase(roots, fs::path());
  if (!roots.empty())
    roots.push_back(
        fs::weakly_canonical(roots[0] / "include/linux", ignored).parent_path().parent_path());
  std::map<fs::path, std::string> folders;
  for (const fs::path& root : roots) {
    folders.emplace(fs::weakly_canonical(root / "include", ignored), "include");
    for (const Architecture& architecture : architectures()) {
      const std::string name = architecture.folder + "/include";
      folders.emplace(fs::weakly_canonical(root / name, ignored), name);
    }
  }
  return folders;
}

} // namespace

SourceFiles::SourceFiles()
    : workingDirectory_(fs::current_path()),
      buildRoot_(fromEnvironment("LOCKGAP_BUILD_ROOT", workingDirectory_)),
      headerFolders_(headerFolders({fromEnvironment("LOCKGAP_KERNEL_ROOT", {}),
                                    fromEnvironment("LOCKGAP_KERNEL_BUILD", {})})),
      sourceRoot_(fromEnvironment("LOCKGAP_SOURCE_ROOT", buildRoot_)),
      moduleDirectory_(fromEnvironment("LOCKGAP_MODULE_DIR", buildRoot_)) {}

SourceFile SourceFiles::classify(const fs::path& path) const {
  for (const auto& [folder, folderName] : headerFolders_) {
    if (const auto name = below(folder, path))
      return {folderName + "/" + *name, true};
  }
  if (const auto name = below(buildRoot_, path))
    return {*name, false};
  if (path.string().ends_with("/include/asm/barrier.h"))
    return {"asm/barrier.h", true};
  return {path.string(), false};
}

SourceFile SourceFiles::describe(const llvm::DIFile* file) {
  if (file == nullptr)
    return {};
  auto [entry, added] = known_.try_emplace(file);
  if (added) {
    std::error_code ignored;
    const fs::path path =
        workingDirectory_ / file->getDirectory().str() / file->getFilename().str();
    // Only the folder is resolved: a source file may be a link to somewhere else.
    entry->second = classify(fs::weakly_canonical(path.parent_path(), ignored) / path.filename());
    if (!entry->second.isKernelHeader) {
      if (const auto contents = llvm::MemoryBuffer::getFile(path.string()))
        entry->second.crc32 = llvm::crc32(llvm::arrayRefFromStringRef((*contents)->getBuffer()));
    }
  }
  return entry->second;
}

bool SourceFiles::isKernelHeader(const llvm::DIScope* scope) {
  return scope != nullptr && describe(scope->getFile()).isKernelHeader;
}

bool SourceFiles::belongsToKernel(const llvm::Function& function) {
  // clang describes no declaration whose name is reserved, and those are the kernel's.
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  return subprogram == nullptr ? function.isDeclaration() : isKernelHeader(subprogram);
}

} // namespace lockgap::pass
