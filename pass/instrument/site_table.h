#pragma once

#include "pass/common/notes.h"

#include <llvm/Support/JSON.h>

namespace lockgap::pass {

/// One file's sites: a few bytes each for the runtime, and a description for the analyzer.
class SiteTable {
public:
  SiteTable(llvm::Module& module, SourceFiles& files);

  /// Each returns the address of the new struct lockgap_site.
  llvm::Constant* addFunction(const llvm::Function& function);
  llvm::Constant* addCall(const Call& call);
  llvm::Constant* addAccess(const Marker& marker, std::uint8_t lead);
  llvm::Constant* addLock(const Note& note, const llvm::Value* bit,
                          const llvm::DILocation* position);

  /// Returns the address of the new struct lockgap_callback.
  llvm::Constant* addCallback(llvm::Function& function, llvm::Constant* site);
  void addBinding(const Binding& binding, llvm::Function& function, llvm::Function* model);

  /// Emits the struct lockgap_unit and the descriptions.
  void finish(llvm::StringRef summary, llvm::json::Object inputs);

private:
  /// An array that is referred to while it still grows.
  struct GrowingArray {
    llvm::StructType* element = nullptr;
    llvm::GlobalVariable* placeholder = nullptr;
    std::vector<llvm::Constant*> elements;

    llvm::Constant* add(llvm::ArrayRef<llvm::Constant*> fields);
    llvm::Constant* emit(llvm::StringRef name);
  };

  GrowingArray makeArray(llvm::ArrayRef<llvm::Type*> fields);
  llvm::Constant* add(llvm::json::Object description, std::uint8_t flags, std::uint8_t lead,
                      std::uint8_t turn = 0);
  llvm::json::Value frame(const llvm::DISubprogram& function, const llvm::DIFile* file,
                          unsigned line);
  llvm::json::Array framesOf(const llvm::DILocation* position);
  [[nodiscard]] std::uint64_t hash() const;

  llvm::Module& module_;
  SourceFiles& files_;
  llvm::IRBuilder<> constants_;
  GrowingArray sites_;
  GrowingArray callbacks_;
  GrowingArray bindings_;
  llvm::json::Array descriptions_;
  llvm::json::Array fileDescriptions_;
  llvm::StringMap<size_t> fileIndices_;
};

} // namespace lockgap::pass
