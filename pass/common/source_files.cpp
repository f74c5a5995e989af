#include "pass/common/source_files.h"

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

/// Resolves each folder on its own, since any of them may be a link.
std::optional<std::string> headerName(const fs::path& root, const fs::path& path) {
  for (const char* folder : {"include", "arch/x86/include"}) {
    std::error_code ignored;
    if (const auto name = below(fs::weakly_canonical(root / folder, ignored), path))
      return std::string(folder) + "/" + *name;
  }
  return std::nullopt;
}

} // namespace

SourceFiles::SourceFiles()
    : workingDirectory_(fs::current_path()),
      buildRoot_(fromEnvironment("LOCKGAP_BUILD_ROOT", workingDirectory_)),
      kernelRoot_(fromEnvironment("LOCKGAP_KERNEL_ROOT", {})),
      sourceRoot_(fromEnvironment("LOCKGAP_SOURCE_ROOT", buildRoot_)),
      moduleDirectory_(fromEnvironment("LOCKGAP_MODULE_DIR", buildRoot_)) {}

SourceFile SourceFiles::classify(const fs::path& path) const {
  if (const auto name = headerName(kernelRoot_, path); name && !kernelRoot_.empty())
    return {*name, true};
  if (const auto name = below(buildRoot_, path))
    return {*name, false};
  // Kbuild runs in the folder that has the generated headers.
  if (const auto name = headerName(workingDirectory_, path))
    return {*name, true};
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
