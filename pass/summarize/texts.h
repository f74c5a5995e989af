#pragma once

#include "analyzer/base/summary/summary.h"
#include "pass/common/notes.h"

namespace lockgap::pass {

/// Fills a unit's table of texts.
class Texts {
public:
  Texts(summary::Unit& unit, const llvm::Module& module, Notebook& notebook);

  summary::Text of(llvm::StringRef text);
  /// A field, a struct or a global, with the file that declares it unless that is the kernel's.
  summary::Text ofName(llvm::StringRef name) { return name.empty() ? 0 : of(qualified(name)); }
  [[nodiscard]] std::string qualified(llvm::StringRef name) const;

private:
  summary::Unit& unit_;
  Notebook& notebook_;
  llvm::StringMap<summary::Text> known_;
  llvm::StringMap<const llvm::DIFile*> staticGlobals_;
};

} // namespace lockgap::pass
