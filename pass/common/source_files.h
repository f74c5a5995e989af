#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <filesystem>
#include <map>
#include <string>

namespace lockgap::pass {

struct SourceFile {
  /// Relative to the driver's root or to the kernel's, where it is under one of them.
  std::string name;
  bool isKernelHeader = false;
  /// Of a driver's file, so that a report never quotes a line that has changed since.
  std::uint32_t crc32 = 0;
};

/// Tells the driver's own files from the kernel's headers, by the roots that lockgap-cc exports.
class SourceFiles {
public:
  SourceFiles();

  SourceFile describe(const llvm::DIFile* file);
  bool isKernelHeader(const llvm::DIScope* scope);
  /// Declared or defined by a kernel header, as opposed to by the driver.
  bool belongsToKernel(const llvm::Function& function);

  [[nodiscard]] const std::string& sourceRoot() const { return sourceRoot_; }
  [[nodiscard]] const std::string& moduleDirectory() const { return moduleDirectory_; }

private:
  [[nodiscard]] SourceFile classify(const std::filesystem::path& path) const;

  std::filesystem::path workingDirectory_;
  std::filesystem::path buildRoot_;
  std::map<std::filesystem::path, std::string> headerFolders_;
  std::string sourceRoot_;
  std::string moduleDirectory_;
  llvm::DenseMap<const llvm::DIFile*, SourceFile> known_;
};

} // namespace lockgap::pass
